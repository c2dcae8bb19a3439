/** DSH 0.2's own embedded conversation. It cannot leave out part of a transcript, so a style sheet hides what was inherited. */
import { atom } from 'nanostores'
import { useCallback, useContext, useEffect, useLayoutEffect, useRef, useState, useSyncExternalStore } from 'react'
import type { ComponentType, ReactNode } from 'react'
import { inputOf } from '../../common/client/chats.ts'
import { Embedding, fillSlot } from '../../common/client/slots.ts'
import { ANSWER_ACTIONS, answerOf, isOwn, type Transcript } from '../../common/client/transcript.ts'
import { service, type Cordis } from '../../common/cordis.ts'
import type { EmbeddedChatProps } from '../../ports/client/chat-view.ts'
import type { Scope } from '../../ports/scope.ts'
import type { Reference, Sessions } from './chats.ts'

/** What DSH gives to the component that declares a slot for one chat. */
interface Declared {
  SessionProvider: ComponentType<{ session: Reference; children: ReactNode }>
  renderSlot(this: void, slot: string, props: object): ReactNode
}

interface ChatProps {
  useChat<Value>(this: void, select: (transcript: Transcript) => Value): Value
}

interface ContentProps extends ChatProps {
  useSession<Value>(this: void, select: (session: { running: boolean; openState: string }) => Value): Value
  renderFactorySlot(this: void, factory: string, props: object, options: { slots: object }): ReactNode
}

const SLOT = 'devdesk.conversation'

/** Selects each turn that was inherited, and each other node that is not the chat's own. */
function foreignNodes({ order, nodes }: Transcript, start: number): string {
  const selectors = order.flatMap((key) => {
    const node = nodes.get(key)
    if (!node || isOwn(node, start)) return []
    const turn = node.anchorSeq < start ? node.location?.turn?.turn : undefined
    return turn === undefined ? `[data-chat-node-key="${CSS.escape(key)}"]` : `[data-chat-turn="${turn}"]`
  })
  return [...new Set(selectors)].join()
}

function View({ renderSlot }: Declared): ReactNode {
  return renderSlot('conversation.session', { view: 'chat' })
}

function Content({ useChat, useSession, renderFactorySlot }: ContentProps): ReactNode {
  const { chat, start, empty } = useContext(Embedding)!
  const foreign = useChat((transcript) => foreignNodes(transcript, start))
  const used = useChat(({ order, nodes }) => order.some((key) => isOwn(nodes.get(key), start)))
  const atRest = useSession(({ running, openState }) => !running && openState === 'open')
  const props = { variant: 'embedded', phase: 'active', hero: false }
  return (
    <>
      <style>{foreign && `[data-embedded-chat="${CSS.escape(chat)}"] :is(${foreign}){display:none!important}`}</style>
      {!used && atRest && empty}
      {renderFactorySlot('conversation.content', props, { slots: { views: View } })}
    </>
  )
}

function AnswerAction({ messageId, useChat }: ChatProps & { messageId: string }): ReactNode {
  const embedding = useContext(Embedding)
  const text = useChat((transcript) => embedding && answerOf(transcript, messageId))
  return text ? embedding?.answerAction(text) : null
}

function Mounted({
  ctx,
  session,
  declared,
  ...props
}: EmbeddedChatProps & { ctx: Cordis; session: Reference; declared: Declared }): ReactNode {
  const { chat, onReady } = props
  const area = useRef<HTMLDivElement>(null)
  // The composer takes the keyboard in an effect when it mounts, which a restored tab must not do.
  useLayoutEffect(() => void (area.current!.inert = true), [])
  useEffect(() => {
    area.current!.inert = false
    const input = inputOf(ctx, chat)
    onReady({ focus: () => input.focus(), draft: () => input.state.getSnapshot().draft })
    return () => onReady(undefined)
  }, [ctx, chat, onReady])
  const style = {
    display: 'flex',
    flexDirection: 'column',
    height: '100%',
    minHeight: 0,
    position: 'relative',
  } as const
  return (
    <div ref={area} data-embedded-chat={chat} style={style}>
      <Embedding.Provider value={props}>
        <declared.SessionProvider session={session}>{declared.renderSlot(SLOT, {})}</declared.SessionProvider>
      </Embedding.Provider>
    </div>
  )
}

export function embeddedChat(ctx: Cordis, scope: Scope): ComponentType<EmbeddedChatProps> {
  const sessions = service<Sessions>(ctx, 'sessions')
  // Only the entry that declares a slot may render it, so one that is always mounted lends out the means.
  const lent = atom<Declared | undefined>()
  const children = { [SLOT]: { kind: 'single', scope: 'session' } }
  fillSlot(ctx, scope, { name: 'shell.overlay', id: 'devdesk-embedding', children }, function Lender(props: Declared) {
    const { SessionProvider, renderSlot } = props
    useEffect(() => {
      lent.set({ SessionProvider, renderSlot })
      return () => lent.set(undefined)
    }, [SessionProvider, renderSlot])
    return null
  })
  fillSlot(ctx, scope, { name: SLOT }, Content)
  fillSlot(ctx, scope, { name: ANSWER_ACTIONS, id: 'devdesk-answer', order: -1 }, AnswerAction)
  const followList = (listener: () => void): (() => void) => sessions.list.subscribe(listener)
  const followLent = (listener: () => void): (() => void) => lent.listen(listener)

  function Retained(props: EmbeddedChatProps): ReactNode {
    const { chat } = props
    const declared = useSyncExternalStore(followLent, () => lent.get())
    // The page hears of a new chat on a stream of its own, and cannot hold one that it does not know yet.
    const known = useSyncExternalStore(followList, () => chat in sessions.list.getSnapshot().byId)
    const [held] = useState(() => atom<Reference | undefined>())
    const hold = useCallback(
      (changed: () => void) => {
        if (!known) return () => {}
        const reference = sessions.retain(chat, { source: 'devdesk', facets: { conversation: true } })
        // The conversation shows a failure to load by itself.
        reference.ready.catch(() => {})
        held.set(reference)
        changed()
        return () => {
          held.set(undefined)
          reference.release()
        }
      },
      [chat, known, held],
    )
    const session = useSyncExternalStore(hold, () => held.get())
    return known && declared && session && <Mounted {...props} ctx={ctx} session={session} declared={declared} />
  }
  return (props) => <Retained key={props.chat} {...props} />
}
