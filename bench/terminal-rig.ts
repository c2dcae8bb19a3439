/** What the terminal's benchmarks share: our terminal in DSH, xterm alone in a bare page, and logs to print. */
import { once } from 'node:events'
import { readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { build } from 'esbuild'
import type { CDPSession, Page } from 'playwright-core'
import { launchBrowser, openPage } from '../dev/driver/browser.ts'
import { startHost, type Host } from '../dev/driver/host.ts'
import { plainShell, terminalIn, type TerminalElement } from '../dev/driver/terminal.ts'
import { ROOT } from '../dev/paths.js'

/** The bare page's button does what ours does: it fetches xterm, opens it and shows `text`. Keys echo locally. */
const BARE_PAGE = `<!doctype html><button aria-label="Terminal">Terminal</button><script>
  document.querySelector('button').onclick = async () => (await import('/xterm.js')).open(globalThis.text ?? '$ ')
</script>`
const BARE_SCRIPT = `import { Terminal } from '@xterm/xterm'
  import { Unicode11Addon } from '@xterm/addon-unicode11'
  import css from '@xterm/xterm/css/xterm.css'
  export function open(text) {
    document.head.append(Object.assign(document.createElement('style'), { textContent: css }))
    const element = document.body.appendChild(Object.assign(document.createElement('div'), { className: 'dd-term' }))
    const options = { scrollback: 10000, fontSize: 13, lineHeight: 1.2, allowProposedApi: true }
    const xterm = (element.xterm = new Terminal({ ...options, ...globalThis.size }))
    xterm.loadAddon(new Unicode11Addon())
    xterm.unicode.activeVersion = '11'
    xterm.open(element)
    xterm.focus()
    xterm.onData((data) => xterm.write(data))
    xterm.write(text)
  }`

export interface Rig {
  host: Host
  /** The chats' folder. */
  folder: string
  /** DSH on a chat, a new one by default, in a browser profile with nothing cached. */
  ours: (chat?: string) => Promise<Page>
  /** The bare page, whose terminal will have this size. `/file/NAME` serves the folder. */
  bare: (size: { cols: number; rows: number }) => Promise<Page>
}

export async function startedChat(host: Host, folder: string): Promise<string> {
  const chat = await host.newChat(folder)
  await chat.turn('Hello.')
  return chat.id
}

interface Driven {
  _connection: { toImpl(page: Page): { delegate: { _mainFrameSession: { _client: CDPSession } } } }
}

/**
 * Playwright has the page copy every WebSocket message to it as base64, which no user's browser does and which costs
 * more than parsing the message. Only its own private session can switch that off.
 */
async function unwatched(page: Page): Promise<Page> {
  const { delegate } = (page as unknown as Driven)._connection.toImpl(page)
  await delegate._mainFrameSession._client.send('Network.disable')
  return page
}

export async function withRig(job: (rig: Rig) => Promise<void>): Promise<void> {
  const env = plainShell()
  const stdin = { contents: BARE_SCRIPT, resolveDir: ROOT }
  const [host, browser, { outputFiles }] = await Promise.all([
    startHost({ env }),
    launchBrowser(),
    build({ stdin, bundle: true, minify: true, format: 'esm', loader: { '.css': 'text' }, write: false }),
  ])
  const folder = host.folder()
  const server = createServer(({ url = '' }, response) => {
    if (url.startsWith('/file/')) response.end(readFileSync(join(folder, url.slice('/file/'.length))))
    else if (url === '/xterm.js') response.setHeader('content-type', 'text/javascript').end(outputFiles[0]?.text)
    else response.setHeader('content-type', 'text/html').end(BARE_PAGE)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  try {
    await job({
      host,
      folder,
      ours: async (chat) =>
        unwatched(await openPage(browser, host.url, { chat: chat ?? (await startedChat(host, folder)) })),
      async bare(size) {
        const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
        await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`)
        await page.evaluate((value) => Reflect.set(globalThis, 'size', value), size)
        return unwatched(page)
      },
    })
  } finally {
    await browser.close()
    server.close()
    await host.close()
    rmSync(env.HOME, { recursive: true, force: true })
  }
}

export const sizeOf = (page: Page): Promise<{ cols: number; rows: number }> =>
  page.locator('.dd-term').evaluate(({ xterm }: TerminalElement) => ({ cols: xterm.cols, rows: xterm.rows }))

/** Milliseconds from a key's press until the cursor's row has been drawn with this ending, and the line feeds between. */
export async function timeKey(page: Page, key: string, ending: string): Promise<{ ms: number; lines: number }> {
  const watch = await page.locator('.dd-term').evaluateHandle(({ xterm }: TerminalElement, wanted) => {
    let [start, lines] = [0, 0]
    const pressed = ({ timeStamp }: Event): number => (start = timeStamp)
    addEventListener('keydown', pressed, true)
    const counting = xterm.onLineFeed(() => lines++)
    const result = new Promise<{ ms: number; lines: number }>((resolve) => {
      const drawing = xterm.onRender(() => {
        const { active } = xterm.buffer
        const row = active.getLine(active.baseY + active.cursorY)?.translateToString(true)
        if (!start || !row?.endsWith(wanted)) return
        removeEventListener('keydown', pressed, true)
        for (const each of [counting, drawing]) each.dispose()
        resolve({ ms: performance.now() - start, lines })
      })
    })
    return { result }
  }, ending)
  await page.keyboard.press(key)
  return watch.evaluate(({ result }) => result)
}

let runs = 0

/** From Enter until the next prompt is drawn. */
export async function timeCommand(page: Page, command: string): ReturnType<typeof timeKey> {
  const prompt = `done ${++runs}: `
  await page.keyboard.insertText(`${command}; PS1='${prompt}'`)
  await terminalIn(page).sees(new RegExp(`${prompt}'$`), 20)
  return timeKey(page, 'Enter', prompt)
}

export function logOf(bytes: number, line: (index: number) => string): string {
  const lines: string[] = []
  for (let size = 0; size < bytes; size += Buffer.byteLength(lines.at(-1)!)) lines.push(line(lines.length))
  return lines.join('')
}

export const colouredLine = (index: number): string =>
  `\x1b[2m12:00:${String(index % 60).padStart(2, '0')}\x1b[0m \x1b[${31 + (index % 6)}mINFO\x1b[0m request ${index} ` +
  `GET /api/items/${(index * 7919) % 100_000} completed in \x1b[1m${index % 997} ms\x1b[0m status=200 cache=miss\n`
