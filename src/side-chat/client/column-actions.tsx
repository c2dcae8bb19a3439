/** Beside the column's tabs: start another side chat, or reopen a closed one. */
import { History, Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../../platform/client/kit/controls.tsx'
import { showError } from '../../platform/client/kit/layers.ts'
import { useLocalize } from '../../platform/client/text.ts'
import { CLOSED, NEW, showClosed, startNew } from './closed.ts'
import { host } from './state.ts'

export function ColumnActions({ chat }: { chat: string }): ReactNode {
  const localize = useLocalize()
  const closed = host.useFeed('list', chat).value?.filter((side) => !side.open) ?? []
  return (
    <>
      <IconButton label={localize(NEW)} onClick={() => void startNew(chat).catch(showError)}>
        <Plus />
      </IconButton>
      {closed.length > 0 && (
        <IconButton
          label={localize(CLOSED)}
          aria-haspopup="menu"
          onClick={(event) => showClosed(event.currentTarget, chat, closed)}
        >
          <History />
        </IconButton>
      )}
    </>
  )
}
