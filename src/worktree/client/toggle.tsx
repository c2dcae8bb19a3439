/** The switch in the composer's tool row. It also keeps a blank chat in line with it. */
import { GitBranch } from 'lucide-react'
import { useEffect, useId, type ReactNode } from 'react'
import type { BlankChatsPort } from '../../dsh/ports/client/blank-chats.ts'
import { Tooltip } from '../../platform/client/kit/controls.tsx'
import { showError, toast } from '../../platform/client/kit/layers.ts'
import { useChat } from '../../platform/client/page.ts'
import { addStyles } from '../../platform/client/styles.ts'
import { defineText, useLocalize, useText } from '../../platform/client/text.ts'
import { remote } from './remote.ts'
import css from './toggle.css'

addStyles(css)

const text = defineText({
  en: {
    name: 'Worktree',
    on: 'New chats work in a git worktree of their own',
    off: 'New chats work in the main checkout',
  },
  zh: { name: '工作树', on: '新对话在独立的 git 工作树中工作', off: '新对话在主检出目录中工作' },
})

export function Toggle({ chat, blanks }: { chat: string; blanks: BlankChatsPort }): ReactNode {
  const t = useText(text)
  const localize = useLocalize()
  const helpId = useId()
  const view = remote.useFeed('chat', chat).value
  const blank = useChat(chat)?.blank
  const checked = view !== undefined && view.preferred && !view.unavailable
  const misplaced = blank && view && !view.stranded && checked !== (view.worktree !== undefined)

  useEffect(() => {
    if (!misplaced) return
    // A host either moves the chat, and can then start preparing, or needs another blank chat in its place.
    remote.call('attend', { chat, why: 'typing' }).catch(() => {})
    blanks.replace(chat, (to) => remote.call('carry', { from: chat, to })).catch(showError)
  }, [misplaced, chat, blanks])

  if (!view) return null
  const reason = view.unavailable && localize(view.unavailable)
  const flip = (): void => (reason ? toast(reason) : void remote.call('prefer', { enabled: !checked }).catch(showError))
  const help = reason ?? t(checked ? 'on' : 'off')
  return (
    <Tooltip label={help} side="top">
      <button
        type="button"
        role="switch"
        className="dd-wt-toggle"
        data-blank={blank}
        aria-label={t('name')}
        aria-describedby={helpId}
        aria-checked={checked}
        aria-disabled={reason !== undefined}
        onClick={flip}
      >
        <GitBranch />
        <span>{t('name')}</span>
        <span id={helpId} hidden>
          {help}
        </span>
      </button>
    </Tooltip>
  )
}
