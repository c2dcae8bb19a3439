/** Generated bad input on every call, feed, socket, tool and setting. */
import { once } from 'node:events'
import { globSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { WebSocket } from 'ws'
import { call } from '../../dev/driver/model.ts'
import { attachTab, viewUrl } from '../../dev/driver/terminal-socket.ts'
import { plainShell } from '../../dev/driver/terminal.ts'
import { ROOT } from '../../dev/paths.js'
import { setUpDesk } from '../support/desk.ts'
import { featuresNotOn, FULL, readFeed, SEED, timeout } from './support.ts'

const RUNS = FULL ? 300 : 8
const env = plainShell()
const desk = setUpDesk({ env })
let chat
beforeAll(async () => {
  chat = await desk.newChat(desk.repo())
  await chat.turn('Hello.')
})
afterAll(() => rmSync(env.HOME, { recursive: true }))

const awkward = fc.constantFrom(
  '',
  ' ',
  '\0',
  '..',
  '../../x',
  '-rf',
  '--help',
  '__proto__',
  '{{x}}',
  '\ud800',
  '中'.repeat(150),
  'x'.repeat(5000),
  -1,
  2 ** 53,
  true,
)
const values = () =>
  fc.oneof(awkward, fc.string({ unit: 'binary' }), fc.jsonValue({ maxDepth: 2 }), fc.constant(chat.id), fc.uuid())
const samples = (arbitrary, numRuns = RUNS) => fc.sample(arbitrary, { seed: SEED, numRuns })
const objectsWith = (keys: string[]) => fc.record(Object.fromEntries(keys.map((key) => [key, values()])))

/** Every entry of every protocol, under the id of its feature, which is its folder's name. */
async function entries() {
  const lists = globSync('src/{*,flows/*}/protocol.ts', { cwd: ROOT }).map(async (file) => {
    const exported = Object.values<object>(await import(join(ROOT, file))).flatMap((value) => Object.entries(value))
    return exported
      .filter(([, entry]) => ['call', 'feed'].includes(entry?.kind))
      .map(([name, entry]) => ({ id: file.split('/').at(-2), name, ...entry }))
  })
  return (await Promise.all(lists)).flat()
}

test('every call and feed answers, or refuses with a cause of its own', { timeout }, async () => {
  const unexpected = new Map<string, string>()
  const all = await entries()
  expect(all.length).toBeGreaterThan(40)
  for (const { id, name, kind, input } of all) {
    const inputs =
      kind === 'feed' ? samples(values().map(String)) : samples(objectsWith(Object.keys(input.shape ?? {})))
    for (const given of await inputs) {
      const error =
        kind === 'feed'
          ? (await readFeed(desk, `${id}/${name}`, given)).error
          : await desk.call(id, name, given).then(
              () => undefined,
              (refusal) => refusal,
            )
      if (error && ['internal', 'not-found', undefined].includes(error.code))
        unexpected.set(`${id}/${name}`, `${JSON.stringify(given)}: ${error.message}`.slice(0, 400))
    }
  }
  expect(Object.fromEntries(unexpected)).toEqual({})
})

test('the worktree routes answer below 500', { timeout }, async () => {
  for (const body of await samples(objectsWith(['root', 'sessionId', 'enabled']))) {
    const name = encodeURIComponent(JSON.stringify(body.root).slice(1, 300))
    for (const [method, path] of [
      ['POST', 'worktrees'],
      ['GET', `worktrees/${name}`],
      ['GET', `by-session/${name}`],
      ['DELETE', `worktrees/${name}`],
      ['PUT', 'pref'],
    ]) {
      const sent = ['POST', 'PUT'].includes(method) ? { body: JSON.stringify(body) } : {}
      const response = await fetch(`${desk.url}/worktree-launcher/api/${path}`, {
        method,
        headers: { 'content-type': 'application/json' },
        ...sent,
      })
      expect(response.status, `${method} ${path}: ${await response.text()}`).toBeLessThan(500)
    }
  }
})

test('a bad socket message closes only that socket', { timeout }, async () => {
  const tab = await attachTab(desk, chat.id)
  for (const url of [viewUrl(desk, chat.id, tab.id), `${desk.url}/devdesk/socket?to=platform/feeds`]) {
    for (const message of await samples(
      fc.oneof(
        fc.string({ minLength: 1 }),
        objectsWith(['type', 'bytes', 'op']).map((value) => JSON.stringify(value)),
      ),
    )) {
      const socket = new WebSocket(url)
      await once(socket, 'open')
      socket.send(message)
      expect((await once(socket, 'close'))[0]).toBe(1008)
    }
  }
  tab.type('echo still "here"')
  await tab.sees('still here')
})

test('every tool of ours answers bad arguments in words', { timeout }, async () => {
  const ptc = await desk.newChat(desk.folder(), { ptc: true })
  await ptc.turn('Hello.')
  for (const caller of [chat, ptc]) {
    const tools = caller
      .requests()[0]
      .tools.map((tool) => tool.function)
      .filter(({ name }) => /_terminal$|^send_to_|^read_chat|^edit_run/.test(name))
    expect(tools.length).toBeGreaterThan(0)
    for (const { name, parameters } of tools) {
      const calls = (await samples(objectsWith(Object.keys(parameters.properties)), Math.min(RUNS, 60))).map((args) =>
        call(name, args),
      )
      const results = await caller.run(calls)
      expect(results).toHaveLength(calls.length)
      expect(results.filter((result) => /TypeError|is not a function|Cannot read prop|\n +at /.test(result))).toEqual(
        [],
      )
    }
  }
})

test('every setting takes a value or names itself, and the features run on', { timeout }, async () => {
  const { specs, settings } = await desk.call('platform', 'describe')
  for (const [feature, { fields }] of Object.entries<{ fields: object }>(specs)) {
    for (const name of Object.keys(fields)) {
      for (const value of await samples(values(), Math.min(RUNS, 40))) {
        const outcome = await desk.configure(feature, { [name]: value }).then(
          (now) => now[name],
          (error) => error.message,
        )
        expect([value, expect.stringContaining(`${feature}.${name} must be`)]).toContainEqual(outcome)
      }
    }
    await desk.configure(feature, settings[feature])
  }
  expect(await featuresNotOn(desk)).toEqual([])
  expect((await chat.turn('Still there?')).requests).toHaveLength(1)
})
