/** How soon the terminal answers a key: at rest, in a flood, and beside nine other floods. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Page } from 'playwright-core'
import { writeFiles } from '../dev/driver/folders.ts'
import { openTerminal } from '../dev/driver/terminal.ts'
import { median, sideBySide, type Benchmark } from './harness.ts'
import { colouredLine, logOf, sizeOf, timeKey, withRig } from './terminal-rig.ts'

const FRAME_MS = 16.7

let keys = 0

async function echo(page: Page): Promise<number> {
  // A different letter each time, and a pause that does not fall into step with the frames.
  const letter = String.fromCharCode(97 + (keys++ % 25))
  await sleep(20 + ((keys * 7) % 17))
  return (await timeKey(page, letter, letter)).ms
}

async function samples(count: number, measure: () => Promise<number>): Promise<number> {
  const values = []
  while (values.length < count) values.push(await measure())
  return median(values)
}

const benchmark: Benchmark = (report) =>
  withRig(async ({ folder, ours, bare }) => {
    const page = await ours()
    const terminal = await openTerminal(page)
    const alone = await bare(await sizeOf(page))
    await openTerminal(alone)
    const times = await sideBySide(40, { ours: () => echo(page), alone: () => echo(alone) })
    report({
      name: 'key to screen',
      ours: times.ours,
      unit: 'ms',
      baseline: { name: 'xterm alone', value: times.alone },
    })
    report({ name: 'key to screen, beyond xterm alone', ours: times.ours - times.alone, unit: 'ms', atMost: FRAME_MS })
    await page.keyboard.press('Control+u')

    async function interrupt(): Promise<number> {
      await terminal.enter('yes')
      await sleep(600)
      return (await timeKey(page, 'Control+c', '$ ')).ms
    }
    report({ name: 'Ctrl-C to prompt during yes', ours: await samples(11, interrupt), unit: 'ms', atMost: 50 })
    const devtools = await page.context().newCDPSession(page)
    await devtools.send('Emulation.setCPUThrottlingRate', { rate: 4 })
    report({
      name: 'the same with the page 4 times slower',
      ours: await samples(5, interrupt),
      unit: 'ms',
      atMost: 500,
    })
    await devtools.send('Emulation.setCPUThrottlingRate', { rate: 1 })

    writeFiles(folder, { log: logOf(3_000_000, colouredLine) })
    for (let tabs = 1; tabs < 10; tabs++) {
      await terminal.enter('until [ -e go ]; do sleep 0.2; done; while cat log; do :; done')
      await page.getByRole('button', { name: 'New terminal' }).click()
      await terminal.sees(/^\$$/)
    }
    writeFiles(folder, { go: '' })
    await sleep(1000)
    const baseline = { name: 'at rest', value: times.ours }
    report({
      name: 'key to screen beside nine floods',
      ours: await samples(20, () => echo(page)),
      unit: 'ms',
      baseline,
    })
    await page.keyboard.press('Control+u')
    report({ name: 'Ctrl-C to prompt with ten floods', ours: await samples(5, interrupt), unit: 'ms' })
  })

export default benchmark
