/** The header's button. It is there for as long as its chat is, so it also keeps that chat's tabs up to date. */
import { MessagesSquare } from 'lucide-react'
import { useEffect, useRef, type ReactNode } from 'react'
import { HeaderButton } from '../../platform/client/kit/controls.tsx'
import { showError } from '../../platform/client/kit/layers.ts'
import { page, useObservable } from '../../platform/client/page.ts'
import { column, layoutOf, useLayout } from '../../platform/client/panels/layout.ts'
import { useLocalize } from '../../platform/client/text.ts'
import { host, KIND, NAME, tabOf } from './state.ts'

export function SideButton({ chat, open }: { chat: string; open: (chat: string, id?: string) => void }): ReactNode {
  const localize = useLocalize()
  const sides = host.useFeed('list', chat).value
  const anchor = useRef<HTMLDivElement>(null)
  const layout = useLayout(chat)
  const summaries = useObservable(page.chats.summaries)

  useEffect(() => {
    if (!sides) return
    const ids = sides.filter((side) => side.open).map((side) => side.id)
    for (const id of ids) column.add(chat, tabOf(id))
    for (const tab of layoutOf(chat).tabs) if (tab.kind === KIND && !ids.includes(tab.key!)) column.remove(chat, tab)
  }, [chat, sides])

  const shown = layout.column && layout.active?.kind === KIND ? layout.active.key : undefined
  const calling = sides?.filter(
    ({ id, open, unread }) => open && id !== shown && (unread || summaries.get(id)?.waiting),
  )
  function onClick(): void {
    if (shown) column.hide(chat)
    // With every tab closed there is no column to hold the list of closed ones.
    else if (sides?.length && !sides.some((side) => side.open))
      import('./panel.ts').then(({ showClosed }) => showClosed(anchor.current!, chat, sides), showError)
    else
      open(
        chat,
        (calling?.[0] ?? sides?.find(({ id }) => id === layout.active?.key) ?? sides?.findLast((side) => side.open))
          ?.id,
      )
  }
  return (
    <div ref={anchor}>
      <HeaderButton
        label={localize(NAME)}
        icon={<MessagesSquare />}
        pressed={shown !== undefined}
        count={calling?.length}
        onClick={onClick}
      />
    </div>
  )
}
