import type { Browser, Page } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { launchBrowser, openPage, screenshot, type PageOptions } from '../../dev/driver/browser.ts'
import { startHost, type Host, type HostOptions } from '../../dev/driver/host.ts'

export type Desk = Host & { open(options?: PageOptions): Promise<Page> }

/**
 * One real DSH for the tests of a file, and a browser when one of them opens a page.
 * A page closes with its test. An uncaught error in it fails the test, and a failed test leaves a screenshot.
 */
export function setUpDesk(options: HostOptions = {}): Desk {
  let host: Host
  let browser: Promise<Browser> | undefined
  beforeAll(async () => {
    host = await startHost(options)
  })
  afterAll(async () => {
    await (await browser)?.close()
    await host?.close()
  })

  async function open(pageOptions: PageOptions = {}) {
    const errors: string[] = []
    const page = await openPage(await (browser ??= launchBrowser()), host.url, {
      ...pageOptions,
      async prepare(fresh) {
        // Without a GPU, animations take the cores that the tests need.
        await fresh.emulateMedia({ reducedMotion: 'reduce' })
        fresh.on('pageerror', (error) => errors.push(String(error.stack)))
        return pageOptions.prepare?.(fresh)
      },
    })
    onTestFinished(async ({ task }) => {
      if (task.result?.state === 'fail') {
        console.error(host.process.output().slice(-4000))
        if (!page.isClosed()) await screenshot(page, `failed-${task.name.replace(/\W+/g, '-').slice(0, 60)}`)
      }
      await page.context().close()
      expect(errors).toEqual([])
    })
    return page
  }

  return new Proxy({} as Desk, { get: (_target, name) => (name === 'open' ? open : host[name]) })
}
