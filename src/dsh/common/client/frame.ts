/** DSH has no slot under the conversation that survives a blank chat or an approval, so this works on its DOM. */
import type { FramePort } from '../../ports/client/frame.ts'
import type { Adapter } from '../adapter.ts'

/** The middle column's slot, by its names on 0.1 and 0.2. On 0.2 the conversation is a slot within it. */
const MIDDLE = '#root :is([data-slot="conversation"],[data-slot="main"])'

export const frame: Adapter<FramePort> = {
  needs: [],
  check: () => (document.getElementById('root') ? undefined : '#root'),
  open(_ctx, scope) {
    const style = document.head.appendChild(document.createElement('style'))
    scope.defer(() => style.remove())
    // A margin, not a width, so that another plugin which sets the width keeps its room too.
    const reserveRight = (pixels: number): void => {
      style.textContent =
        `${MIDDLE}>*,[data-slot="main.conversation"]>*{min-height:0}` +
        (pixels ? `#root{margin-right:${pixels}px}` : '')
    }
    reserveRight(0)
    return {
      reserveRight,
      attachBelow(element) {
        document.querySelector(MIDDLE)?.parentElement?.append(element)
        // DSH follows a growing transcript, but not a shrinking view of it, whose end would go under the composer.
        let height = 0
        const sizes = new ResizeObserver(() => {
          const view = document.querySelector('#root [data-conversation-scroll]')
          const taken = element.offsetHeight - height
          height += taken
          if (view && view.scrollHeight - view.scrollTop - view.clientHeight <= taken + 1) view.scrollBy(0, taken)
        })
        sizes.observe(element)
        return () => {
          sizes.disconnect()
          element.remove()
        }
      },
    }
  },
}
