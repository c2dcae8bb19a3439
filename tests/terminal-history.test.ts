/** Nothing is lost: through reloads, other chats, a lost connection, a stalled page and a crash of the host. */
import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Page, WebSocketRoute } from 'playwright-core'
import { afterAll, expect, test } from 'vitest'
import { WebSocket } from 'ws'
import { composer, screenshot } from '../dev/driver/browser.ts'
import { openTerminal, plainShell, terminalButton, terminalIn } from '../dev/driver/terminal.ts'
import { isRunning } from '../dev/driver/processes.ts'
import { setUpDesk } from './support/desk.ts'

const env = plainShell()
const desk = setUpDesk({ env })
afterAll(() => rmSync(env.HOME, { recursive: true, force: true }))

const numbersIn = (rows: string[]) => rows.filter((row) => /^\d+$/.test(row)).map(Number)
const upTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1)
const setHidden = (page: Page, hidden: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true })
    document.dispatchEvent(new Event('visibilitychange'))
  }, hidden)

test('the process and every line outlast another chat, a lost connection, a reload and a crash', async () => {
  const folder = desk.folder({ 'sub/file': '' })
  const [other, chat] = [await desk.newChat(folder), await desk.newChat(folder)]
  for (const each of [other, chat]) await each.turn('Hello.')
  const link = { up: true, sockets: [] as WebSocketRoute[] }
  const page = await desk.open({
    chat: chat.id,
    prepare: (fresh) =>
      fresh.routeWebSocket(/terminal%2Fview/, (socket) =>
        link.up ? link.sockets.push(socket, socket.connectToServer()) : socket.close(),
      ),
  })
  const terminal = await openTerminal(page)
  const [pid] = await terminal.run('cd sub; echo "pid $$"')
  const counter = 'i=5000; until [ -e stop ]; do echo $((++i)); echo $i > at; sleep 0.02; done'
  await terminal.enter(`echo ran >> log; seq 5000; ${counter}; echo "last $i"; false`)
  await terminal.sees(/^5002$/m)

  const otherChat = page.getByRole('treeitem', { name: 'Scripted chat', selected: false })
  await otherChat.click()
  await terminal.element.waitFor({ state: 'detached' })
  await openTerminal(page)
  expect(await terminal.rows()).toEqual(['$'])
  await otherChat.click()
  await terminal.sees(/^5002$/m)

  link.up = false
  for (const socket of link.sockets) await socket.close()
  await page.getByText('Reconnecting…').waitFor()
  await terminal.enter('touch stray')
  const at = () => Number(readFileSync(join(folder, 'sub/at'), 'utf8'))
  await expect.poll(at).toBeGreaterThan(numbersIn(await terminal.rows()).at(-1)! + 10)
  link.up = true
  await page.getByText('Reconnecting…').waitFor({ state: 'detached' })
  spawnSync('touch', [join(folder, 'sub/stop')])
  const last = Number((await terminal.sees(/^last (\d+)\n\$$/m))[1])
  expect(numbersIn(await terminal.rows())).toEqual(upTo(last))

  await page.reload()
  await terminal.sees(/^last/m)
  await page.getByRole('button', { name: 'Exit 1' }).waitFor()
  expect(numbersIn(await terminal.rows())).toEqual(upTo(last))
  expect(await terminal.run('echo "pid $$"; ls')).toEqual([pid, 'at  file  log  stop'])

  const histories = join(desk.home, 'devdesk/terminal-history')
  const stored = (text: string) =>
    readdirSync(histories).some(
      (name) => name.endsWith('.v1') && readFileSync(join(histories, name), 'utf8').includes(text),
    )
  await expect.poll(() => stored('at  file  log')).toBe(true)
  await desk.restart('SIGKILL')
  await terminal.sees(/History restored.*\n\$$/)
  await page.getByText('Restored', { exact: true }).waitFor()
  await screenshot(page, 'terminal-restored')
  expect(isRunning(Number(pid.slice(4)))).toBe(false)
  expect(numbersIn(await terminal.rows())).toEqual(upTo(last))
  expect(await terminal.run('basename "$PWD"; cat log')).toEqual(['sub', 'ran'])
  await page.getByRole('button', { name: 'End all terminals' }).click()
  await expect.poll(() => stored('at  file  log')).toBe(false)
})

test('two windows show the same vim, which gets no stray input', async ({ skip }) => {
  skip(spawnSync('vim', ['--version']).status !== 0, 'vim is not installed.')
  const folder = desk.folder({
    'big.txt': upTo(3000)
      .map((line) => `line ${line} ${'text '.repeat(12)}\n`)
      .join(''),
  })
  const chat = await desk.newChat(folder)
  const page = await desk.open({ chat: chat.id })
  const terminal = await openTerminal(page)
  const width = (await terminal.run('tput cols'))[0]
  await terminal.enter(`vim -N -u NONE -i NONE -n -c 'set mouse=a ttymouse=sgr' -w keys big.txt`)
  await terminal.sees(/^line 1 /)
  await terminal.enter(
    `:for i in range(1500) | exe 'normal! 2j' | redraw! | endfor | call echoraw("\\e[6n") | echo 'drawn'`,
  )
  await terminal.sees(/line 3000[^]*drawn/)
  const modes = (driver) => driver.element.evaluate(({ xterm }) => ({ ...xterm.modes, type: xterm.buffer.active.type }))
  const before = await modes(terminal)
  expect(before).toMatchObject({ type: 'alternate', applicationCursorKeysMode: true, mouseTrackingMode: 'drag' })

  const sent: unknown[] = []
  const listen = (target: Page) =>
    target.on('websocket', (socket) =>
      socket.on('framesent', ({ payload }) => typeof payload !== 'string' && sent.push(payload.toString())),
    )
  listen(page)
  const [second] = await Promise.all([desk.open({ chat: chat.id, width: 1024, prepare: listen }), page.reload()])
  await terminal.sees(/line 3000/)
  await terminalButton(second).click()
  const mirror = terminalIn(second)
  await mirror.sees(/line 3000/)
  await expect.poll(async () => (await mirror.rows()).join() === (await terminal.rows()).join()).toBe(true)
  expect([await modes(terminal), await modes(mirror)]).toEqual([before, before])
  await mirror.enter(`:call echoraw("\\e[6n\\e[c") | echo 'asked'`)
  await terminal.sees(/^asked/m)
  expect(sent.join('').replace(/\x1b\[[IO]/g, '')).toBe(`:call echoraw("\\e[6n\\e[c") | echo 'asked'\r`)
  await mirror.pointAt(3, 0)
  await second.mouse.down()
  await second.mouse.up()
  await expect.poll(() => sent).toContain('\x1b[<0;4;1M')

  await mirror.enter('\x1b:q!')
  await terminal.sees(/tput cols[^]*big\.txt\n\$$/)
  expect(Number((await terminal.run('tput cols'))[0])).toBeLessThan(Number(width))
  await second.close()
  await expect.poll(() => terminal.element.evaluate(({ xterm }) => String(xterm.cols))).toBe(width)
  expect(await terminal.run('tput cols')).toEqual([width])
})

test('a blocked page slows a flood and loses nothing; a hidden one does not slow it', async () => {
  const folder = desk.folder()
  const page = await desk.open({ chat: (await desk.newChat(folder)).id })
  const terminal = await openTerminal(page)
  const LINES = 300_000
  await terminal.element.evaluate(({ xterm }) => {
    const seen = (globalThis.seen = { next: 1, wrong: 0 })
    xterm.onLineFeed(() => {
      const { normal } = xterm.buffer
      const number = /^0*(\d+)$/.exec(normal.getLine(normal.baseY + normal.cursorY - 1).translateToString(true))?.[1]
      if (number && Number(number) !== seen.next++) seen.wrong++
      if (number === '1000') for (const end = Date.now() + 3000; Date.now() < end;);
    })
  })
  await terminal.enter(`seq -f %099.0f ${LINES}; echo end`)
  await terminal.sees(/^end\n\$$/m, 20)
  expect(await page.evaluate(() => globalThis.seen)).toEqual({ next: LINES + 1, wrong: 0 })

  await terminal.enter('until [ -e go ]; do sleep 0.02; done; seq 500000; touch done')
  await terminal.sees(/touch done$/, 20)
  await setHidden(page, true)
  spawnSync('touch', [join(folder, 'go')])
  await expect.poll(() => existsSync(join(folder, 'done'))).toBe(true)
  expect((await terminal.rows()).at(-1)).toMatch(/touch done$/)
  await setHidden(page, false)
  await terminal.sees(/^500000\n\$$/m)
  expect(numbersIn(await terminal.rows()).slice(-10_000)).toEqual(upTo(500_000).slice(-10_000))

  await terminal.enter('yes')
  await terminal.sees(/^y\ny$/m, 20)
  await composer(page).fill('still typing')
  await terminal.element.locator('textarea').press('Control+c')
  await terminal.sees(/\$$/, 20)
})

test('the socket and the calls refuse what is malformed, and the tab lives on', async () => {
  const { id: chat } = await desk.newChat(desk.folder())
  const id = crypto.randomUUID()
  const look = { language: 'en', colours: { foreground: '#000000', background: '#ffffff' } }
  const open = (size) => desk.call('terminal', 'open', { chat, id, size, look })
  await expect(open({ cols: 1e6, rows: 10 })).rejects.toMatchObject({
    status: 400,
    message: expect.stringMatching(/cols/),
  })
  await open({ cols: 80, rows: 10 })
  await expect(open({ cols: 80, rows: 10 })).rejects.toMatchObject({ status: 409 })
  const closing = (query: Record<string, string>, message: string | Buffer) =>
    new Promise((resolve) => {
      const socket = new WebSocket(
        `${desk.url}/devdesk/socket?${new URLSearchParams({ to: 'terminal/view', ...query })}`,
      )
      socket.on('open', () => socket.send(message)).on('close', (code, reason) => resolve(`${code} ${String(reason)}`))
      socket.on('error', () => {})
    })
  expect(await closing({ chat: 'another', id }, '{"type":"hide"}')).toMatch(/no-terminal/)
  expect(await closing({ chat, id }, '{"type":"close"}')).toMatch(/^1008 Expected/)
  expect(await closing({ chat, id }, Buffer.alloc(17 << 20))).toMatch(/^1009/)
  expect(await desk.call('terminal', 'signal', { chat, id, signal: 'SIGINT' })).toBeGreaterThan(0)
})
