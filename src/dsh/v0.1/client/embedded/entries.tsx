/** Derives, from the renderer's host, one whose root is a single chat's conversation. The original is not changed. */
import { createContext, useContext, useEffect, useSyncExternalStore } from 'react'
import type { ComponentType, MutableRefObject, ReactNode } from 'react'
import type { Source } from '../../../common/client/chats.ts'
import { ANSWER_ACTIONS, answerOf } from '../../../common/client/transcript.ts'
import type { EmbeddedChatProps } from '../../../ports/client/chat-view.ts'
import type { DropTarget } from './drops.ts'
import type { Conversation, Entry, RendererHost, SessionInfo } from './renderer.ts'

export interface Embedding extends Pick<EmbeddedChatProps, 'placeholder' | 'empty' | 'answerAction'> {
  conversation: Source<Conversation>
  drop: MutableRefObject<DropTarget | undefined>
}

export const EmbeddingContext = createContext<Embedding>(undefined as never)

/** The conversation goes under another name, so that a selector for the main one never finds this one. */
const CONVERSATION = 'embedded-conversation'

function useConversation<Value>(select: (conversation: Conversation) => Value): Value {
  const { conversation } = useContext(EmbeddingContext)
  return useSyncExternalStore(
    (listener) => conversation.subscribe(listener),
    () => select(conversation.getSnapshot()),
  )
}

function Root({ renderSlot }: { renderSlot(this: void, slot: string, props: object): ReactNode }): ReactNode {
  return renderSlot(CONVERSATION, {})
}

function AnswerAction({ messageId }: { messageId: string }): ReactNode {
  const embedding = useContext(EmbeddingContext)
  const text = useConversation(({ chat }) => answerOf(chat, messageId))
  return text ? embedding.answerAction(text) : null
}

type AttachmentProps = DropTarget & { attachments: unknown[] }
const ignore = (): void => {}

/** Stock components that behave differently here, by slot. */
const DECORATORS: Record<string, ((Stock: ComponentType<object>) => ComponentType<never>) | undefined> = {
  // Inspecting a tool call switches to another view, and the header has the way back.
  'conversation.session.header': (Stock) =>
    function Header(props: { useStore: (select: (state: { view: string | null }) => string) => string }) {
      const { useStore } = props
      return useStore(({ view }) => view ?? 'chat') !== 'chat' && <Stock {...props} />
    },
  'conversation.session': (Stock) =>
    function Transcript(props: object) {
      const { empty } = useContext(EmbeddingContext)
      const isEmpty = useConversation((it) => it.chat.order.length === 0 && !it.running && it.openState === 'open')
      return (
        <>
          {isEmpty && empty}
          <Stock {...props} />
        </>
      )
    },
  'conversation.composer.bar': (Stock) =>
    function Bar(props: { placeholder?: string }) {
      const { placeholder } = useContext(EmbeddingContext)
      // With messages queued, DSH's own placeholder says how to steer with them.
      const queued = useConversation(({ queue }) => queue.some(({ placement }) => placement === 'queued'))
      return <Stock {...(queued ? props : { placeholder, ...props })} />
    },
  // The stock component listens for drops on the whole page, so it is there only to show attachments, and takes none.
  'conversation.input.attachments': (Stock) =>
    function Attachments(props: AttachmentProps) {
      const { drop } = useContext(EmbeddingContext)
      useEffect(() => void (drop.current = props))
      return props.attachments.length > 0 && <Stock {...{ ...props, canAcceptDrop: true, onAddImages: ignore }} />
    },
}

/** The header's buttons, our own controls, and totals that count the inherited history belong to the main chat. */
function isShown(slot: string, { options: { id = '' } }: Entry): boolean {
  if (slot.startsWith('conversation.session.header.') || id.startsWith('devdesk')) return false
  return !(slot === 'conversation.composer.dock' && id === 'stats')
}

export function deriveHost(host: RendererHost, info: SessionInfo): RendererHost {
  const real = (slot: string): string => (slot === CONVERSATION ? 'conversation' : slot)
  const root: Entry = { component: Root, options: {}, children: { [CONVERSATION]: host.specOf('conversation') } }
  const answerAction: Entry = { component: AnswerAction, options: { id: 'embedded-answer', order: -1 } }
  // The renderer caches what it binds to an entry, its host included, so each needs a copy of its own here.
  const copies = new WeakMap<Entry, Entry>()
  const originals = new WeakMap<Entry, Entry>()
  function copyOf(slot: string, entry: Entry): Entry {
    let copy = copies.get(entry)
    if (!copy) {
      copy = { ...entry, component: DECORATORS[slot]?.(entry.component as ComponentType<object>) ?? entry.component }
      copies.set(entry, copy)
      originals.set(copy, entry)
    }
    return copy
  }
  function entries(slot: string, stock: readonly Entry[]): Entry[] {
    if (slot === 'root') return [root]
    const shown = stock.filter((entry) => isShown(slot, entry)).map((entry) => copyOf(slot, entry))
    return slot === ANSWER_ACTIONS ? [answerAction, ...shown] : shown
  }
  return Object.assign(Object.create(host) as RendererHost, {
    subscribe: (slot, listener) => host.subscribe(real(slot), listener),
    getVersion: (slot) => host.getVersion(real(slot)),
    specOf: (slot) => host.specOf(real(slot)),
    entriesOf: (slot) => entries(slot, host.entriesOf(real(slot))),
    entriesOfSlot: (slot) => entries(slot, host.entriesOfSlot(real(slot))),
    isLive: (entry) => entry === root || host.isLive(originals.get(entry) ?? entry),
    // DSH would retire the component in the main view too. Its error boundary has logged the error.
    reportEntryError: ignore,
    sessions: { ...host.sessions, provideInfo: { getSnapshot: () => info, subscribe: () => ignore } },
  } satisfies RendererHost)
}
