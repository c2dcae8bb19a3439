/** The viewer and the list, in Chromium. Times run from a click to the first frame that shows the result. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { launchBrowser, openPage } from '../dev/driver/browser.ts'
import { openFiles, viewer } from '../dev/driver/files.ts'
import { startHost } from '../dev/driver/host.ts'
import { residentMb } from '../dev/driver/processes.ts'
import { bash } from '../dev/driver/model.ts'
import { ROOT } from '../dev/paths.js'
import { REQUIRE } from '../src/dsh/common/client/shared-modules.ts'
import { median, type Benchmark } from './harness.ts'

const lines = (count: number, line: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => `${line(at)}\n`).join('')
const SAMPLE = readFileSync(join(ROOT, 'src/platform/host/store.ts'), 'utf8').trimEnd().split('\n')
const code = (count: number, tag = ''): string =>
  lines(count, (at) => `${SAMPLE[at % SAMPLE.length]}${at % 5 ? '' : ` // ${tag}${at}`}`)

function clickUntil(page: Page, click: string, shown: string): Promise<number> {
  return page.evaluate(
    async ([target, wanted]) => {
      const start = performance.now()
      document.querySelector<HTMLElement>(target)!.click()
      while (!document.querySelector(wanted)) await new Promise(requestAnimationFrame)
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))
      return performance.now() - start
    },
    [click, shown] as const,
  )
}

/** Steps, then jumps, through the whole length. Browsers report no task shorter than 50 ms. */
function longestTask(page: Page, scroller: string): Promise<number> {
  return page.evaluate(async (selector) => {
    const element = document.querySelector(selector)!
    let longest = 50
    new PerformanceObserver(
      (list) => (longest = Math.max(longest, ...list.getEntries().map(({ duration }) => duration))),
    ).observe({ type: 'longtask' })
    for (let step = 0; step < 40; step++) {
      if (step < 20) element.scrollBy(400, 400)
      else element.scrollTo((element.scrollWidth * (step - 19)) / 20, (element.scrollHeight * (step - 19)) / 20)
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 10)))
    }
    return longest
  }, scroller)
}

function stockBlock(page: Page, text: string): Promise<number> {
  return page.evaluate(
    async ([global, source]) => {
      type Modules = { createElement(type: unknown, props: object): unknown; CodeBlock: unknown }
      type Dom = { createRoot(at: Element): { render(node: unknown): void; unmount(): void } }
      const require = Reflect.get(globalThis, global) as (name: string) => Modules & Dom
      const element = document.body.appendChild(document.createElement('div'))
      const root = require('react-dom/client').createRoot(element)
      const start = performance.now()
      root.render(
        require('react').createElement(require('@deepseek-ai/dsh-client-ui-primitives').CodeBlock, {
          code: source,
          lang: 'ts',
        }),
      )
      while (!element.querySelector('span[style]')) await new Promise(requestAnimationFrame)
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))
      const time = performance.now() - start
      root.unmount()
      element.remove()
      return time
    },
    [REQUIRE, text] as const,
  )
}

const benchmark: Benchmark = async (report) => {
  const [host, browser] = await Promise.all([startHost({ config: { worktree: { enabled: false } } }), launchBrowser()])
  try {
    const staged = host.folder({
      ...Object.fromEntries([0, 1, 2, 3].map((at) => [`code${at}.ts`, code(3000, `${at}`)])),
      'long.ts': code(100_000),
      'big.log': lines(500_000, (at) => `2027-01-01T00:00:00Z INFO request ${at} `.padEnd(99, 'done ')),
      'line.json': JSON.stringify(Array.from({ length: 180_000 }, (_, id) => ({ id, name: 'item' }))),
      'diff.ts': code(50_000, 'new'),
      'film.mp4': readFileSync(join(ROOT, 'tests/fixtures/media/clip.mp4')),
    })
    const chat = await host.newChat(host.repo({ 'diff.ts': code(50_000, 'old') }))
    await chat.run(bash(`cp '${staged}'/* . && truncate -s 1G film.mp4`))
    const page = await openPage(browser, host.url, { chat: chat.id })
    await openFiles(page)
    await page.waitForTimeout(1000)
    const row = (name: string): string => `.dd-files-row [title="${name}"]`
    const close = (): Promise<void> => page.getByRole('button', { name: 'Close the file' }).click()

    const [ours, stock]: [number[], number[]] = [[], []]
    for (const at of [0, 1, 2, 3]) {
      ours.push(await clickUntil(page, row(`code${at}.ts`), '.cm-line .dd-keyword'))
      await close()
      stock.push(await stockBlock(page, code(3000, `${at}`)))
    }
    for (const [name, pick] of [
      ['first file', (all: number[]) => all[0]!],
      ['later files', (all: number[]) => median(all.slice(1))],
    ] as const)
      report({
        name: `highlighted screen of 3,000 lines, ${name}`,
        ours: pick(ours),
        unit: 'ms',
        baseline: { name: 'CodeBlock', value: pick(stock) },
        atMost: 0.2,
      })

    const large = async (name: string, click: string, shown: string, scroller: string): Promise<void> => {
      report({ name: `${name}, first screen`, ours: await clickUntil(page, click, shown), unit: 'ms', atMost: 500 })
      report({
        name: `${name}, longest task while scrolling`,
        ours: await longestTask(page, scroller),
        unit: 'ms',
        atMost: 100,
      })
      await close()
    }
    await large('100,000 lines', row('long.ts'), '.cm-line .dd-keyword', '.cm-scroller')
    await large('50 MB log', row('big.log'), '.cm-line + .cm-line', '.cm-scroller')
    await large('5 MB line', row('line.json'), '.cm-line:not(:has(br))', '.cm-scroller')

    const memory = (): number => residentMb(host.process.pid)
    const before = memory()
    let peak = before
    const sampling = setInterval(() => (peak = Math.max(peak, memory())), 100)
    await page.locator(row('film.mp4')).click()
    await viewer(page)
      .locator('video')
      .evaluate(async (video: HTMLVideoElement) => {
        await video.play()
        // The clip is short and padded, so the whole gigabyte is also pulled through the route that plays it.
        await (await fetch(video.src)).body!.pipeTo(new WritableStream())
      })
    clearInterval(sampling)
    report({
      name: 'host growth while a 1 GB video plays and streams whole',
      ours: peak - before,
      unit: 'MB',
      atMost: 40,
    })
    await close()

    await large('20,000-line diff', row('diff.ts'), '.dd-diff ins', '.dd-diff-scroller')
    await page.close()

    const many = await host.newChat(host.repo())
    await many.run(
      bash('for d in $(seq 50); do mkdir d$d; for f in $(seq 100); do echo $d $f > d$d/f$f.txt; done; done'),
    )
    const second = await openPage(browser, host.url, { chat: many.id })
    await second.locator('.dd-count[data-count="5000"]').waitFor()
    await second.waitForTimeout(2000)
    report({
      name: 'list of 5,000 files',
      ours: await clickUntil(second, '[aria-label="Files"]', '.dd-files-row'),
      unit: 'ms',
      atMost: 500,
    })
  } finally {
    await browser.close()
    await host.close()
  }
}

export default benchmark
