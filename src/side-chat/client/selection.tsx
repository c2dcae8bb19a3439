/** The button that floats over text selected in the main transcript. */
import { MessagesSquare } from 'lucide-react'
import type { ReactNode } from 'react'
import { createPortal } from 'react-dom'
import type { ChatViewPort, TranscriptSelection } from '../../dsh/ports/client/chat-view.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import { showLayer } from '../../platform/client/kit/layers.ts'
import { useLocalize } from '../../platform/client/text.ts'

const HEIGHT = 32
const GAP = 6
const MARGIN = 90
let offered = false

function Offer({ bounds, onClick }: Pick<TranscriptSelection, 'bounds'> & { onClick: () => void }): ReactNode {
  const localize = useLocalize()
  const above = bounds.top - HEIGHT - GAP
  const top = above > MARGIN ? above : Math.min(bounds.bottom + GAP, innerHeight - HEIGHT - GAP)
  const left = Math.min(Math.max((bounds.left + bounds.right) / 2, MARGIN), innerWidth - MARGIN)
  return createPortal(
    <button
      type="button"
      className="dd-side-offer"
      style={{ top, left, height: HEIGHT }}
      // Pressing a button would clear the selection before the click.
      onMouseDown={(event) => event.preventDefault()}
      onClick={onClick}
    >
      <MessagesSquare />
      {localize({ en: 'Ask in side chat', zh: '在侧边对话中提问' })}
    </button>,
    document.body,
  )
}

/** The offer stands until the selection changes or moves. */
export function offerToAsk(scope: Scope, view: ChatViewPort, ask: () => void): void {
  const selected = view.selection()
  if (offered || !selected) return
  offered = true
  void showLayer((close) => {
    const standing = new AbortController()
    const withdraw = (): void => {
      offered = false
      standing.abort()
      close()
    }
    const check = (): void => {
      const now = view.selection()
      if (now?.text !== selected.text || now.bounds.top !== selected.bounds.top) withdraw()
    }
    const options = { capture: true, signal: standing.signal }
    for (const type of ['selectionchange', 'scroll', 'resize']) addEventListener(type, check, options)
    scope.signal.addEventListener('abort', withdraw, options)
    const accept = (): void => {
      ask()
      getSelection()?.removeAllRanges()
    }
    return <Offer bounds={selected.bounds} onClick={accept} />
  })
}
