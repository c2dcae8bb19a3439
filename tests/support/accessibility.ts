import axe from 'axe-core'
import type { Page } from 'playwright-core'
import { expect } from 'vitest'

/** Our elements, and DSH's menu, whose entries are ours. */
const OURS = ['[class^="dd-"]', '[class*=" dd-"]', 'body > [role="menu"]']
/** DSH's own conversation inside a side chat, and what programs print in the colours of their choice. */
const NOT_OURS = ['.dd-column [data-phase]', '.xterm-rows']
/** DSH's empty layer over the whole page would make axe give up on the contrast of all that is under it. */
const SEE_THROUGH = '[data-shell-overlay] { display: contents }'

/** Fails the test, without ending it, if axe finds anything serious or critical in our parts of the page. */
export async function expectAccessible(page: Page): Promise<void> {
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axe.source)
  const style = await page.addStyleTag({ content: SEE_THROUGH })
  const { violations } = await page.evaluate(
    (context) => {
      // A colour on its way to another is neither.
      for (const each of document.getAnimations())
        if (each.effect?.getComputedTiming().endTime !== Infinity) each.finish()
      return globalThis.axe.run(context, { iframes: false, resultTypes: ['violations'] })
    },
    { include: OURS, exclude: NOT_OURS },
  )
  await style.evaluate((element: Element) => element.remove())
  const findings = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary?.slice(0, 220)}`),
    )
  expect.soft(findings).toEqual([])
}
