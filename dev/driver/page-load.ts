import type { Page } from 'playwright-core'

/** Call it before a page loads. The result gives the size of all our script that the page has fetched so far. */
export function weighScripts(page: Page): () => Promise<number> {
  const sizes: Promise<number>[] = []
  page.on('response', (response) => {
    if (/devdesk.*\.js$/.test(new URL(response.url()).pathname)) sizes.push(response.body().then((body) => body.length))
  })
  return async () => (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0)
}
