import axe from 'axe-core'
import type { Page } from 'playwright-core'

/** The serious and critical findings of axe in our parts of the page. DSH's own conversation inside a side chat is left out. */
export async function seriousFindings(page: Page): Promise<string[]> {
  await page.evaluate(axe.source)
  const { violations } = await page.evaluate(() =>
    globalThis.axe.run(
      { include: ['[class^="dd-"]'], exclude: ['.dd-column [data-phase]'] },
      { iframes: false, resultTypes: ['violations'] },
    ),
  )
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary?.slice(0, 220)}`),
    )
}
