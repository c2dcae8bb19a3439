/** Generated bad input on every call, feed, route, socket, remote method, tool, command and setting. */
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { WebSocket } from 'ws'
import * as z from 'zod'
import { git } from '../../dev/driver/folders.ts'
import { call, write } from '../../dev/driver/model.ts'
import { newSide } from '../../dev/driver/side-chats.ts'
import { attachTab } from '../../dev/driver/terminal-socket.ts'
import { plainShell } from '../../dev/driver/terminal.ts'
import { schemaOf } from '../../src/flows/terminal-panel/schemas.ts'
import { shape } from '../../src/flows/terminal-panel/shape.ts'
import { feedRequest } from '../../src/platform/protocol.ts'
import { viewerMessage } from '../../src/terminal/protocol.ts'
import { setUpDesk } from '../support/desk.ts'
import { junk, near, text, type Known } from './generate.ts'
import { featuresNotOn, FULL, readFeed, SEED, timeout } from './support.ts'
import { calls, feeds, isOurCommand, isOurTool, routes, sockets } from './surface.ts'

const RUNS = Number(process.env.STRESS_INPUTS ?? (FULL ? 100 : 4))
/** Longer than this is a hang. */
const ANSWER_MS = 60_000
/** The words of an error that nobody planned for. */
const UNPLANNED = /TypeError|RangeError|is not a function|is not iterable|Cannot read prop|ERR_[A-Z_]+|The argument '/

const shell = plainShell()
const env = { ...shell, GIT_CEILING_DIRECTORIES: dirname(shell.HOME), NODE_OPTIONS: '--max-old-space-size=400' }
const desk = setUpDesk({ env })
afterAll(() => rmSync(env.HOME, { recursive: true }))

/** A chat with something in every feature, and the values that name those things. */
async function newWorld() {
  await desk.configure('worktree', { newChats: true })
  const repo = desk.repo()
  const chat = await desk.newChat(repo)
  await chat.run(write('a.txt', 'mine'))
  const [folder, tab, side] = await Promise.all([chat.folder(), attachTab(desk, chat.id), newSide(desk, chat)])
  const attempts = FULL ? (/btw-\w+/.exec(await desk.api.command(chat.id, '/try Another way.')) ?? []) : []
  const [chats, head] = [[chat.id, chat.id, side.id], git(repo, 'rev-parse', 'HEAD')]
  const known: Known = {
    chat: chats,
    sessionId: chats,
    childId: [side.id],
    id: [tab.id, side.id, ...attempts],
    tab: [tab.id, 1],
    branch: [basename(folder)],
    worktree: [folder],
    cwd: [folder],
    root: [repo],
    project: [repo],
    path: ['a.txt', folder, join(folder, 'a.txt')],
    from: [head, chat.id],
    to: [head, side.id],
    foreground: ['#000000'],
    background: ['#ffffff'],
    cols: [80],
    rows: [24],
    argv: [['cat']],
    seconds: [0],
  }
  return { chat, side, tab, known }
}
let world: Awaited<ReturnType<typeof newWorld>>
beforeAll(async () => void (world = await newWorld()))

let faults: Record<string, string> = {}
const fault = (where: string, given: unknown, answer: unknown) =>
  (faults[where] ??= `${JSON.stringify(given)?.slice(0, 300)} gave ${String(answer).slice(0, 300)}`)
afterEach(async () => {
  faults = {}
  // Generated calls close, remove and promote what the next test needs.
  if (FULL) world = await newWorld()
})

const samples = (arbitrary, numRuns = RUNS) => fc.sample(fc.noBias(arbitrary), { seed: SEED, numRuns })
const like = (schema: z.ZodType, name?: string) =>
  near(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), world.known, name)
const keys = () => fc.oneof(text, fc.constantFrom(...Object.values(world.known).flat().map(String)))
const BODIES = ['{', '['.repeat(100_000) + ']'.repeat(100_000), Buffer.from([0x22, 0xff, 0x22]), ' '.repeat(17 << 20)]

async function request(where: string, method: string, path: string, body?: string | Buffer) {
  const options = { method, body, headers: { 'content-type': 'application/json' } }
  const answer = await fetch(desk.url + path, { ...options, signal: AbortSignal.timeout(ANSWER_MS) }).then(
    async (response) => ({ status: response.status, words: await response.text() }),
    (error) => ({ status: 599, words: `${error} ${error.cause}` }),
  )
  if (answer.status >= 500) fault(where, body?.toString() ?? path, answer.words)
  return answer
}

describe('bad input gets a refusal that names its cause, and no crash or hang', { timeout }, () => {
  test('on every feed', async () => {
    expect(feeds.length).toBeGreaterThan(10)
    for (const { id, name } of feeds) {
      for (const key of await samples(fc.tuple(keys(), fc.constantFrom('', '', '#', '#1', '#x')))) {
        const { error } = await readFeed(desk, `${id}/${name}`, key.join(''))
        if (error?.code === 'internal') fault(`${id}/${name}`, key, error.message)
      }
    }
    expect(faults).toEqual({})
  })

  test.for(sockets)('on the socket %s', async (to) => {
    const schema = { 'platform/feeds': feedRequest, 'terminal/view': viewerMessage }[to]
    const url = `${desk.url}/devdesk/socket?${new URLSearchParams({ to, chat: world.chat.id, id: world.tab.id })}`
    for (const messages of await samples(fc.array(like(schema), { maxLength: 5 }))) {
      const socket = new WebSocket(url)
      await once(socket, 'open')
      for (const message of [...messages.map((each) => JSON.stringify(each)), 'not JSON']) socket.send(message)
      expect((await once(socket, 'close'))[0], JSON.stringify(messages)).toBe(1008)
    }
    world.tab.type(`echo still "on" ${to}`)
    await world.tab.sees(`still on ${to}`)
  })

  test('on every tool', async () => {
    const ptc = await desk.newChat(desk.folder(), { ptc: true })
    const tried = new Set<string>()
    for (const caller of FULL ? [world.chat, world.side, ptc] : [world.chat, ptc]) {
      const [{ tools }] = (await caller.turn('Which tools?')).requests
      for (const { name, parameters } of tools.map((tool) => tool.function).filter((tool) => isOurTool(tool.name))) {
        const given = await samples(near(parameters, world.known), Math.min(RUNS, 60))
        const results = await caller.run(given.map((input) => call(name, input)))
        expect(results).toHaveLength(given.length)
        for (const [at, result] of results.entries()) if (UNPLANNED.test(result)) fault(name, given[at], result)
        tried.add(name)
      }
    }
    expect([tried.size >= 7, faults]).toEqual([true, {}])
  })

  test.runIf(FULL)('on every command', async () => {
    const offered = await desk.api.rpc('commands/list', { args: { agentId: world.chat.id } })
    const ours: string[] = offered.map(({ name }) => name).filter(isOurCommand)
    for (const name of ours) {
      for (const words of await samples(text, Math.min(RUNS, 25))) {
        const answer = await desk.api.command(world.chat.id, `/${name} ${String(words)}`).catch(String)
        if (UNPLANNED.test(answer)) fault(name, words, answer)
      }
    }
    expect([ours.length >= 4, faults]).toEqual([true, {}])
  })

  test('on every method for other plugins', async () => {
    for (const [method, declared] of Object.entries(shape.methods)) {
      const names = declared.map((name) => name.replace('?', ''))
      const fields = names.map((name, at) => [name, like(schemaOf(method, at), name)])
      for (const args of await samples(fc.record(Object.fromEntries(fields)))) {
        const answer = await desk.api.rpc(`${shape.namespace}/${method}`, { args }).catch(String)
        if (typeof answer === 'string' && UNPLANNED.test(answer)) fault(method, args, answer)
        if (method === 'spawn' && answer.id)
          await desk.api.rpc(`${shape.namespace}/dispose`, { args: { id: answer.id } })
      }
    }
    expect(faults).toEqual({})
  })

  test('on every route', async () => {
    expect(routes.length).toBeGreaterThan(9)
    const body = z.object({ root: z.string(), sessionId: z.string(), enabled: z.boolean() }).partial()
    for (const { method, path } of routes) {
      for (const [key, encode, given] of await samples(fc.tuple(keys(), fc.boolean(), like(body)))) {
        const address = path.replace(/\*$|:.*/, () =>
          encode ? encodeURIComponent(key.toWellFormed()) : key.replace(/^[./]+/, ''),
        )
        const sent = ['GET', 'DELETE'].includes(method) ? undefined : JSON.stringify(given)
        await request(`${method} ${path}`, method, address, sent)
      }
    }
    expect(faults).toEqual({})
  })

  test.for([...new Set(calls.map(({ id }) => id))])('on every call of %s', async (feature) => {
    for (const { id, name, input } of calls.filter((each) => each.id === feature)) {
      const bodies = (await samples(like(input))).map((value) => JSON.stringify(value))
      for (const body of FULL ? [...BODIES, ...bodies] : bodies) {
        const { words } = await request(name, 'POST', `/devdesk/${id}/call/${name}`, body)
        if (words.includes('"code":"not-found"')) fault(name, body, words)
      }
    }
    expect(faults).toEqual({})
  })

  test('on every setting', async () => {
    const { specs, settings } = await desk.call('platform', 'describe')
    for (const [feature, { fields }] of Object.entries<{ fields: object }>(specs)) {
      for (const name of ['enabled', ...Object.keys(fields)]) {
        const { min = 0, max = 0 } = fields[name] ?? {}
        for (const value of await samples(fc.oneof(junk, fc.constantFrom(min - 1, min, max, max + 1)))) {
          const outcome = await desk.configure(feature, { [name]: value }).then(
            (now) => now[name],
            (error) => error.message,
          )
          expect([value, expect.stringContaining(`${feature}.${name} must be`)]).toContainEqual(outcome)
        }
      }
      await desk.configure(feature, settings[feature])
    }
  })

  test('and afterwards every feature runs, and nothing was logged as an error', async () => {
    expect(await featuresNotOn(desk)).toEqual([])
    expect((await (await desk.newChat(desk.repo())).turn('Still there?')).requests).toHaveLength(1)
    expect(desk.process.output().match(/\[devdesk\].*(\n.*){0,3}/g) ?? []).toEqual([])
  })
})
