/** Heavy output through the terminal, against xterm alone fed from memory. */
import type { Page } from 'playwright-core'
import { writeFiles } from '../dev/driver/folders.ts'
import { openTerminal, type TerminalElement } from '../dev/driver/terminal.ts'
import { sideBySide, type Benchmark } from './harness.ts'
import { colouredLine, logOf, sizeOf, timeCommand, withRig } from './terminal-rig.ts'

const MB = 1_000_000
const redraw = (frame: number): string =>
  Array.from(
    { length: 12 },
    (_, row) => `\x1b[${row + 1};1H\x1b[38;5;${(frame + row) % 256}m${`${frame} `.repeat(18)}\x1b[K`,
  ).join('')
const WORK = [
  { name: '30 MB coloured log', log: () => logOf(30 * MB, colouredLine), atMost: 4 },
  { name: '10 MB of 100 kB lines', log: () => logOf(10 * MB, (index) => `${`{"id":${index}},`.repeat(10_000)}\n`) },
  {
    name: '10 MB of CJK text',
    log: () => logOf(10 * MB, (index) => `${index} ${'编译完成，没有发现错误。'.repeat(4)}\n`),
  },
  { name: '10 MB of full-screen redraws', log: () => `\x1b[?1049h${logOf(10 * MB, redraw)}\x1b[m\x1b[?1049l` },
]

/** The file as a PTY would deliver it, queued at once and timed until its end is drawn. */
const feed = (page: Page): Promise<number> =>
  page.locator('.dd-term').evaluate(async ({ xterm }: TerminalElement) => {
    const bytes = new TextEncoder().encode((await (await fetch('/file/log')).text()).replaceAll('\n', '\r\n'))
    const start = performance.now()
    for (let at = 0; at < bytes.length; at += 65_536) xterm.write(bytes.subarray(at, at + 65_536))
    await new Promise<void>((resolve) => xterm.write('', resolve))
    await new Promise(requestAnimationFrame)
    return performance.now() - start
  })

const benchmark: Benchmark = (report) =>
  withRig(async ({ folder, ours, bare }) => {
    const page = await ours()
    await openTerminal(page)
    const alone = await bare(await sizeOf(page))
    await openTerminal(alone)
    for (const { name, log, atMost } of WORK) {
      const text = log()
      // One more for the Enter key.
      const expected = text.split('\n').length
      writeFiles(folder, { log: text })
      const times = await sideBySide(3, {
        alone: () => feed(alone),
        async ours() {
          const { ms, lines } = await timeCommand(page, 'cat log')
          if (lines !== expected) throw new Error(`${name}: ${lines} of ${expected} lines arrived.`)
          return ms
        },
      })
      report({ name, ours: times.ours, unit: 'ms', baseline: { name: 'xterm alone', value: times.alone }, atMost })
    }
  })

export default benchmark
