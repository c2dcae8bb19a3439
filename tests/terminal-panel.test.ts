/** What other code builds on: the `terminalPanel` API for plugins, and the hooks for flows. */
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import type { Page } from 'playwright-core'
import { afterAll, expect, test } from 'vitest'
import { forBrowser } from '../dev/build/bundlers.ts'
import { openTerminal, plainShell } from '../dev/driver/terminal.ts'
import { isRunning } from '../dev/driver/processes.ts'
import { setUpDesk } from './support/desk.ts'

const env = plainShell()
const desk = setUpDesk({ env })
afterAll(() => rmSync(env.HOME, { recursive: true, force: true }))

const ENTRY = '**/devdesk/assets/client-*.js'

/** Starts a second plugin beside ours, which asks for the API as any would. */
const withConsumer = (page: Page) =>
  page.route(ENTRY, (route) =>
    route.fulfill({
      contentType: 'text/javascript',
      body: `import { apply as ours } from '${route.request().url()}?real'
        export function apply(ctx) {
          ctx.plugin({ inject: ['remote', 'remote.terminalPanel'], apply: (own) => void (globalThis.consumer = own) })
          return ours(ctx)
        }`,
    }),
  )

test('another plugin drives terminals and reads files', async () => {
  const folder = desk.folder({ 'notes.txt': '你好\n' })
  const chat = await desk.newChat(folder)
  const page = await desk.open({ chat: chat.id, prepare: withConsumer })
  await page.waitForFunction(() => globalThis.consumer)
  const call = (method: string, ...args) =>
    page.evaluate(([name, values]) => consumer.remote.terminalPanel[name](...values), [method, args] as const)
  async function value(method: string, ...args) {
    const result = await call(method, ...args)
    expect(result).toEqual({ ok: true, value: expect.anything() })
    return result.value
  }
  const refusal = async (method: string, ...args) => (await call(method, ...args)).error.message
  async function readsUntil(id: string, pattern: RegExp) {
    let text = ''
    await expect.poll(async () => (text += (await value('read', id)).delta)).toMatch(pattern)
    return text
  }

  const shell = await value('spawn', { argv: [], cwd: '~', rows: 10, cols: 200, name: 'mine' })
  expect(shell).toEqual({ id: expect.any(String), pid: expect.any(Number), shell: 'bash' })
  expect(await value('resize', shell.id, 150, 12)).toEqual({ ok: true })
  expect(await value('write', shell.id, 'echo "$PWD', false)).toEqual({ ok: true })
  await value('write', shell.id, ` $(stty size)"; sh -c 'echo "job $$"; exec sleep 100'`, true)
  const text = await readsUntil(shell.id, /job \d+\r/)
  expect(text).toContain(`${env.HOME} 12 150`)
  expect(await value('read', shell.id)).toEqual({ delta: '', status: { kind: 'running' } })
  const job = Number(/job (\d+)/.exec(text)![1])
  expect(await value('signal', shell.id, 'SIGTSTP')).toEqual({ delivered: true, targetPgid: job })
  await readsUntil(shell.id, /Stopped/)
  expect(await value('terminate', shell.id)).toEqual({ ok: true })
  expect([shell.pid, job].filter(isRunning)).toEqual([])

  const flood = await value('spawn', { argv: ['sh', '-c', 'seq 400000; exit 5'], cwd: folder, rows: 10, cols: 80 })
  await expect
    .poll(async () => (await value('list')).sessions)
    .toEqual([
      { ...shell, name: 'mine', cwd: env.HOME, status: expect.objectContaining({ kind: 'exited' }) },
      { ...flood, cwd: folder, status: { kind: 'exited', exitCode: 5, signal: null } },
    ])
  const { delta } = await value('read', flood.id)
  expect([delta.length, delta.slice(-8)]).toEqual([1024 * 1024, '400000\r\n'])

  const tab = await openTerminal(page)
  const shown = (await value('list')).sessions.at(-1)
  await value('write', shown.id, 'echo from-$((6*7))', true)
  await readsUntil(shown.id, /from-42/)
  await tab.sees(/from-42/)

  expect(await refusal('write', shell.id, 'x', true)).toMatch(/Nothing is running/)
  expect(await refusal('read', 'nope')).toMatch(/no terminal nope/)
  expect(await refusal('signal', shown.id, 'SIGUSR1')).toMatch(/"sig"/)
  expect(await refusal('resize', shown.id, 1e6, 10)).toMatch(/1000[^]*cols/)
  expect(await refusal('spawn', { argv: ['nope'], cwd: '', rows: 9, cols: 9 })).toMatch(/nope.*not found/)
  expect(await page.evaluate(() => consumer.remote.terminalPanel.list(AbortSignal.abort()))).toMatchObject({
    ok: false,
  })
  for (const id of [shell.id, flood.id, 'unknown']) expect(await value('dispose', id)).toEqual({ ok: true })
  expect((await value('list')).sessions).toEqual([shown])

  await desk.configure('terminal', { enabled: false })
  expect(isRunning(shown.pid)).toBe(false)
  expect(await refusal('list')).toMatch(/Terminal feature.*off/)
  expect(await value('readFile', join(folder, 'notes.txt'))).toMatchObject({ kind: 'text', content: '你好\n' })
  expect(await value('readFile', 'notes.txt', folder)).toMatchObject({ path: join(folder, 'notes.txt') })
  await desk.configure('terminal', { enabled: true })
  await tab.sees(/from-42[^]*new shell[^]*\$$/)
  await desk.configure('files', { enabled: false })
  expect(await refusal('readFile', '~/.bash_profile')).toMatch(/Files feature.*off/)
  expect((await value('list')).sessions).toHaveLength(1)
})

test('the package publishes the API’s types, and codecs for both generations', async () => {
  const installed = join(desk.home, 'profiles/web/node_modules/dsh-devdesk')
  const { exports } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'))
  expect(readFileSync(join(installed, exports['./types'].types), 'utf8')).toContain('export type TerminalPanel')
  const { TYPERT } = await import(join(installed, exports['./typert']))
  const { codec } = TYPERT.invocations.find(({ method }) => method === 'read').parameters[0]
  expect([codec.schema.parse('a'), codec.create().parse('b')]).toEqual(['a', 'b'])
})

test('a flow adds actions, a badge and links', async () => {
  const entryPoints = [join(import.meta.dirname, 'support/terminal-flow.ts')]
  const { outputFiles } = await build({ ...forBrowser, entryPoints, outfile: 'flow.js', write: false })
  const folder = desk.folder()
  const chat = await desk.newChat(folder)
  const page = await desk.open({
    chat: chat.id,
    prepare: (fresh) =>
      fresh.route(ENTRY, (route) => route.fulfill({ body: outputFiles[0].text, contentType: 'text/javascript' })),
  })
  const last = () => page.evaluate(() => globalThis.acted)
  const choose = (name: string) => page.getByRole('menuitem', { name }).click()
  const terminal = await openTerminal(page)
  await page.getByRole('tab', { name: 'Terminal 1 badge of bash' }).click({ button: 'right' })
  await choose('On the tab')
  await expect.poll(last).toMatchObject({ chat: chat.id, tab: { number: 1 } })

  const command = `printf '\\e[31m错误\\e[m a.ts:12\\n'; cd /; false`
  await terminal.enter(command)
  await page.getByRole('button', { name: /failed with exit status 1/ }).click()
  await choose('On the command')
  await expect.poll(last).toMatchObject({ command, exitCode: 1, cwd: folder, output: '错误 a.ts:12' })

  await terminal.pointAt(7, 1)
  await page.locator('.dd-term .xterm-cursor-pointer').waitFor()
  await page.mouse.down()
  await page.mouse.up()
  await expect.poll(last).toEqual({ link: 'a.ts:12', cwd: folder })

  await terminal.element.evaluate(({ xterm }) => xterm.selectLines(1, 1))
  await page.keyboard.press('Shift+F10')
  await choose('On the selection')
  await expect.poll(last).toMatchObject({ text: '错误 a.ts:12' })
})
