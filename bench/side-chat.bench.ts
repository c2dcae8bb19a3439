/** Side chats: how much of the parent's request they share, how fast one opens, and what they cost the main chat. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Browser, Page } from 'playwright-core'
import { composer, launchBrowser, openPage } from '../dev/driver/browser.ts'
import type { ChatDriver } from '../dev/driver/chat.ts'
import { startHost, type Host } from '../dev/driver/host.ts'
import { bash, call, runCode } from '../dev/driver/model.ts'
import { cachedText, newSide, sideComposer } from '../dev/driver/side-chats.ts'
import { until } from '../dev/driver/until.ts'
import { median, sideBySide, type Benchmark } from './harness.ts'

type Report = Parameters<Benchmark>[0]

/** A fast typist's. The panel's code loads while the command is typed. */
const KEYSTROKE_MS = 80
const SLOW = bash('touch started; sleep 600')
const CHEAP = call('job_list')

async function prefix(host: Host, report: Report): Promise<void> {
  for (const ptc of [false, true]) {
    const main = await host.newChat(host.repo(), { ptc })
    const measure = async (when: string): Promise<void> => {
      const question = 'Why?'
      const theirs = Buffer.from(cachedText(main.requests().at(-1)!))
      const ours = Buffer.from(cachedText((await (await newSide(host, main)).turn(question)).requests[0]!))
      const differs = theirs.findIndex((byte, at) => byte !== ours[at])
      const name = `${ptc ? 'PTC' : 'Standard'}, ${when}`
      const shared = differs < 0 ? 100 : (100 * differs) / theirs.length
      report({ name: `${name}: parent's request shared`, ours: shared, unit: '%', atLeast: 100 })
      report({ name: `${name}: added`, ours: ours.length - theirs.length, unit: 'bytes', atMost: 2000 })
    }
    await main.turn('Look around.', [ptc ? runCode('const seen = 1') : bash('ls')])
    await measure('idle')
    await main.send('Run it.', [ptc ? runCode(`await tools.bash(${JSON.stringify(SLOW.args)})`) : SLOW])
    const started = join(await main.folder(), 'started')
    await until('the tool', () => existsSync(started))
    await measure('mid-turn')
    await host.api.cancel(main.id)
  }
}

/** Milliseconds from Enter to the first frame with the focus in a new side chat's composer, on the page's clock. */
async function timeToComposer(page: Page): Promise<number> {
  await composer(page).pressSequentially('/btw ', { delay: KEYSTROKE_MS })
  await page.evaluate(`void (globalThis.opened = new Promise((resolve) => {
    let start
    addEventListener('keydown', (event) => (start = event.timeStamp), { capture: true, once: true })
    addEventListener('focusin', ({ target }) => {
      if (target.matches('.dd-column textarea')) requestAnimationFrame(() => resolve(performance.now() - start))
    })
  }))`)
  await composer(page).press('Enter')
  const time = await page.evaluate<number>('globalThis.opened')
  await page.locator('.dd-side-hint').waitFor()
  await page.locator('.dd-column').getByRole('tab').press('Delete')
  await page.locator('.dd-column').waitFor({ state: 'detached' })
  return time
}

async function show(browser: Browser, host: Host, chat: ChatDriver): Promise<Page> {
  const page = await openPage(browser, host.url, { chat: chat.id })
  await page.getByRole('button', { name: 'Side chat' }).waitFor()
  await page.waitForLoadState('networkidle')
  return page
}

async function opening(host: Host, browser: Browser, report: Report): Promise<void> {
  for (const [events, atMost] of [
    [50, 300],
    [10_000, 1000],
  ] as const) {
    const main = await host.newChat(host.repo())
    const answer = Array.from({ length: events > 1000 ? 400 : 20 }, (_, word) => `word${word} `)
    for (let turn = 0; ((await host.api.log(main.id, 1)).at(-1)?.seq ?? 0) < events; turn++)
      await main.turn(`Question ${turn}.`, [[CHEAP, CHEAP], answer])
    const page = await show(browser, host, main)
    const name = `/btw to a focused composer, parent of ${events.toLocaleString('en')} events`
    report({ name: `${name}, first on the page`, ours: await timeToComposer(page), unit: 'ms', atMost })
    const times: number[] = []
    while (times.length < 5) times.push(await timeToComposer(page))
    report({ name: `${name}, later`, ours: median(times), unit: 'ms', atMost })
    await page.context().close()
  }
}

async function stepTime(host: Host, browser: Browser, report: Report): Promise<void> {
  const prepare = async (sides: number): Promise<() => Promise<number>> => {
    const main = await host.newChat(host.repo())
    await main.turn('Hello.')
    const page = await show(browser, host, main)
    for (let count = 0; count < sides; count++) {
      await page.getByRole('button', { name: count === 0 ? 'Side chat' : 'New side chat', exact: true }).click()
      await page.locator('.dd-column').getByRole('tab', { name: 'Side chat', selected: true }).waitFor()
      await sideComposer(page).fill(`Question ${count}.`)
      await sideComposer(page).press('Enter')
      await page.getByRole('tab', { name: `Question ${count}.`, exact: true }).waitFor()
    }
    let turns = 0
    // A pause before each reply lets the page draw, as it does while a real model thinks.
    const step = () => new Promise<typeof CHEAP>((resolve) => setTimeout(resolve, 60, CHEAP))
    return async () => {
      const { requests } = await main.turn(`Work ${++turns}.`, Array<typeof step>(5).fill(step))
      return median(requests.slice(1).map((request, at) => request.receivedAt - requests[at]!.repliedAt!))
    }
  }
  const { five, none } = await sideBySide(12, { five: await prepare(5), none: await prepare(0) })
  const baseline = { name: 'with none', value: none }
  report({ name: "The main chat's step with five side chats open", ours: five, unit: 'ms', baseline, atMost: 1.1 })
}

const benchmark: Benchmark = async (report) => {
  const [host, browser] = await Promise.all([startHost(), launchBrowser()])
  try {
    await prefix(host, report)
    await opening(host, browser, report)
    await stepTime(host, browser, report)
  } finally {
    await Promise.all([browser.close(), host.close()])
  }
}

export default benchmark
