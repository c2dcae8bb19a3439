/** From the click on "Terminal" to a drawn prompt, in a page that has not loaded xterm yet. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Page } from 'playwright-core'
import { writeFiles } from '../dev/driver/folders.ts'
import { openTerminal, terminalButton, terminalIn } from '../dev/driver/terminal.ts'
import { sideBySide, type Benchmark } from './harness.ts'
import { colouredLine, logOf, sizeOf, startedChat, withRig } from './terminal-rig.ts'

const ROUNDS = 5
/** A short rest of the pointer before a click. */
const HOVER_MS = 150

/** Closes the page afterwards. */
async function timeOpening(page: Page, { leastRows = 1, hover = false } = {}): Promise<number> {
  await terminalButton(page).waitFor()
  // Lets the page finish its own start-up.
  await sleep(700)
  if (hover)
    await terminalButton(page)
      .hover()
      .then(() => sleep(HOVER_MS))
  const ms = await terminalButton(page).evaluate(
    (button: HTMLElement) =>
      new Promise<number>((resolve) => {
        const start = performance.now()
        new MutationObserver(() => {
          const drawn = document.querySelector('.xterm-rows')?.textContent.trimEnd().endsWith('$')
          if (drawn) resolve(performance.now() - start)
        }).observe(document.body, { childList: true, subtree: true })
        button.click()
      }),
  )
  if ((await terminalIn(page).rows()).length < leastRows) throw new Error('The scrollback is not complete.')
  await page.context().close()
  return ms
}

const benchmark: Benchmark = (report) =>
  withRig(async ({ host, folder, ours, bare }) => {
    const log = logOf(1_300_000, colouredLine)
    writeFiles(folder, { log })
    const full = await startedChat(host, folder)
    const first = await ours(full)
    const terminal = await openTerminal(first)
    await terminal.enter('cat log')
    await terminal.sees(/miss\n\$$/, 20)
    const size = await sizeOf(first)
    await first.context().close()

    const times = await sideBySide(ROUNDS, {
      alone: async () => timeOpening(await bare(size)),
      async aloneFull() {
        const page = await bare(size)
        await page.evaluate((text) => Reflect.set(globalThis, 'text', text), `${log.replaceAll('\n', '\r\n')}$ `)
        return timeOpening(page, { leastRows: 10_000 })
      },
      open: async () => timeOpening(await ours()),
      hovered: async () => timeOpening(await ours(), { hover: true }),
      reattach: async () => timeOpening(await ours(full), { leastRows: 10_000 }),
    })
    const baseline = { name: 'opening xterm alone', value: times.alone }
    report({ name: 'open to prompt', ours: times.open, unit: 'ms', baseline, atMost: 2 })
    report({ name: 'the same after the pointer has rested on the button', ours: times.hovered, unit: 'ms', baseline })
    report({ name: 'reattach with 10,000 lines', ours: times.reattach, unit: 'ms', baseline, atMost: 2 })
    report({ name: 'its floor, xterm alone with those lines', ours: times.aloneFull, unit: 'ms', baseline })
    const sameLines = { name: 'opening xterm alone with those lines', value: times.aloneFull }
    report({ name: 'reattach with 10,000 lines', ours: times.reattach, unit: 'ms', baseline: sameLines, atMost: 2 })
  })

export default benchmark
