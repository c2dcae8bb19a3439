/** A side chat's panel: the main chat's status, the flows' bars, and DSH's own conversation. */
import { useCallback, useEffect, useMemo, useState, type ComponentType, type ReactNode } from 'react'
import type { Composer, EmbeddedChatProps } from '../../dsh/ports/client/chat-view.ts'
import { Button, Tooltip } from '../../platform/client/kit/controls.tsx'
import { Guarded } from '../../platform/client/kit/guarded.tsx'
import { showError } from '../../platform/client/kit/layers.ts'
import { page, useChat, useObservable } from '../../platform/client/page.ts'
import type { TabKind } from '../../platform/client/panels/registry.ts'
import { remembered } from '../../platform/client/remembered.ts'
import { defineText, useText } from '../../platform/client/text.ts'
import type { SideChat } from '../protocol.ts'
import { HandOver } from './hand-over.tsx'
import { bars, host, summons, when } from './state.ts'
import { useSide } from './tab-title.tsx'

const text = defineText({
  en: {
    idle: 'Main chat is idle',
    running: 'Main chat is working',
    waiting: 'Main chat is waiting for you',
    promote: 'Promote',
    promoteHelp: 'Make this an ordinary chat in the list',
    placeholder: 'Ask on the side',
    empty: 'This chat knows the main conversation. The main chat sees none of it until it is sent or asked for.',
  },
  zh: {
    idle: '主对话空闲',
    running: '主对话运行中',
    waiting: '主对话等待你处理',
    promote: '转为正式对话',
    promoteHelp: '将它变为列表中的普通对话',
    placeholder: '在侧边提问',
    empty: '此对话了解主对话的内容。除非发送过去或被主对话读取，否则主对话看不到这里的内容。',
  },
})

/** DSH drops the draft of a chat that leaves memory, as a closed side chat does. These wait for the tab's return. */
const drafts = remembered<Record<string, string | undefined>>('side-drafts', {})
const keepDraft = (id: string, draft?: string): void => drafts.set({ ...drafts.get(), [id]: draft || undefined })

function StatusBar({ side, composer }: { side: SideChat; composer?: Composer }): ReactNode {
  const t = useText(text)
  const main = useChat(side.parent)
  const running = useChat(side.id)?.running
  const [promoting, setPromoting] = useState(false)
  const state = main?.waiting ? 'waiting' : main?.running ? 'running' : 'idle'

  async function promote(): Promise<void> {
    const draft = composer?.draft()
    setPromoting(true)
    const listed = await host.call('promote', { id: side.id }).finally(() => setPromoting(false))
    await when(page.chats.summaries, (all) => all.has(listed))
    page.chats.open(listed)
    if (draft && listed !== side.id) page.chats.addToDraft(listed, draft)
  }

  return (
    <div className="dd-side-status">
      <span className="dd-side-dot" data-state={state} />
      <output className="dd-grow">{t(state)}</output>
      <Tooltip label={t('promoteHelp')}>
        <span>
          <Button
            variant="ghost"
            size="sm"
            disabled={promoting || running || side.title === undefined}
            onClick={() => void promote().catch(showError)}
          >
            {t('promote')}
          </Button>
        </span>
      </Tooltip>
    </div>
  )
}

interface PanelProps {
  side: SideChat
  visible: boolean
  Embedded: ComponentType<EmbeddedChatProps>
}

function Panel({ side, visible, Embedded }: PanelProps): ReactNode {
  const t = useText(text)
  const { id, start, unread } = side
  const [composer, setComposer] = useState<Composer>()
  const summoned = useObservable(summons, (all) => all.find((summon) => summon.id === id))

  useEffect(() => {
    if (!composer) return undefined
    const kept = drafts.get()[id]
    if (kept && !composer.draft()) page.chats.addToDraft(id, kept)
    keepDraft(id)
    return () => keepDraft(id, composer.draft())
  }, [id, composer])

  useEffect(() => {
    if (!summoned || !composer || !visible) return
    summons.set(summons.get().filter((summon) => summon !== summoned))
    if (summoned.draft) page.chats.addToDraft(id, summoned.draft)
    composer.focus()
  }, [id, summoned, composer, visible])

  useEffect(() => {
    // If the host is away, the answer is only marked as new for longer.
    if (visible && unread) host.call('seen', { id }).catch(() => {})
  }, [id, visible, unread])

  const hint = t('empty')
  const empty = useMemo(() => <div className="dd-side-hint">{hint}</div>, [hint])
  const answerAction = useCallback((answer: string) => <HandOver id={id} answer={answer} />, [id])
  return (
    <>
      <StatusBar side={side} composer={composer} />
      {useObservable(bars).map((Bar, index) => (
        <Guarded key={index}>
          <Bar side={side} />
        </Guarded>
      ))}
      <div className="dd-side-view">
        <Embedded
          chat={id}
          start={start}
          placeholder={t('placeholder')}
          empty={empty}
          answerAction={answerAction}
          onReady={setComposer}
        />
      </div>
    </>
  )
}

export function tabBody(Embedded: ComponentType<EmbeddedChatProps>): TabKind['Body'] {
  return function TabBody({ chat, tab, visible }) {
    const side = useSide(chat, tab)
    return side && <Panel side={side} visible={visible} Embedded={Embedded} />
  }
}
