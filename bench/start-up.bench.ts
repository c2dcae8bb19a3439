/** What the plugin costs a user who does nothing with it: DSH's start-up, and script at page load. */
import { composer, launchBrowser, openPage } from '../dev/driver/browser.ts'
import { startHost, type Host } from '../dev/driver/host.ts'
import { weighScripts } from '../dev/driver/page-load.ts'
import { sideBySide, type Benchmark } from './harness.ts'

/** From spawning DSH until it has printed its URL and answered a request, which with the plugin means every feature is on. */
async function startUp(host: Host): Promise<number> {
  let start = 0
  await host.restart('SIGTERM', () => (start = performance.now()))
  return performance.now() - start
}

const benchmark: Benchmark = async (report) => {
  const [ours, stock] = [await startHost(), await startHost({ stock: true })]
  const browser = await launchBrowser()
  try {
    const times = await sideBySide(11, { ours: () => startUp(ours), stock: () => startUp(stock) })
    report({
      name: 'DSH start-up',
      ours: times.ours,
      unit: 'ms',
      baseline: { name: 'stock', value: times.stock },
      atMost: 1.15,
    })

    const chat = await ours.newChat(ours.repo())
    await chat.turn('Hello.')
    let weigh = (): Promise<number> => Promise.resolve(0)
    const page = await openPage(browser, ours.url, { chat: chat.id, prepare: (fresh) => (weigh = weighScripts(fresh)) })
    await composer(page).waitFor()
    await page.waitForLoadState('networkidle')
    report({ name: 'Our script at page load, uncompressed', ours: (await weigh()) / 1000, unit: 'kB', atMost: 60 })
  } finally {
    await Promise.all([browser.close(), ours.close(), stock.close()])
  }
}

export default benchmark
