/** DSH 0.1 renders only the current chat. This renders the app's root a second time, over a host that has another. */
import { cloneElement, useEffect, useLayoutEffect, useMemo, useRef, useSyncExternalStore } from 'react'
import type { ComponentType, ReactNode } from 'react'
import { service, type Cordis } from '../../../common/cordis.ts'
import type { EmbeddedChatProps } from '../../../ports/client/chat-view.ts'
import { routeDrops, type DropTarget } from './drops.ts'
import { deriveHost, EmbeddingContext } from './entries.tsx'
import { keepKeyboard } from './keyboard.ts'
import { ownHistory } from './own-history.ts'
import { rootElement, type SessionInfo, type Sessions } from './renderer.ts'

function Mounted(props: EmbeddedChatProps & { ctx: Cordis; info: SessionInfo }): ReactNode {
  const { ctx, info, chat, start, placeholder, empty, answerAction, onReady } = props
  const area = useRef<HTMLDivElement>(null)
  const drop = useRef<DropTarget>()
  const conversation = useMemo(() => ownHistory(info.hooks.session, start), [info, start])
  const tree = useMemo(() => {
    const root = rootElement(ctx)
    const value = deriveHost(root.props.value, { ...info, hooks: { ...info.hooks, session: conversation } })
    return cloneElement(root, { value })
  }, [ctx, info, conversation])

  // The composer takes the keyboard in an effect when it mounts, which a restored tab must not do.
  useLayoutEffect(() => void (area.current!.inert = true), [])
  useEffect(() => {
    const element = area.current!
    element.inert = false
    const mounted = new AbortController()
    routeDrops(element, () => drop.current, mounted.signal)
    const wish = keepKeyboard(element, mounted.signal)
    void service<Sessions>(ctx, 'sessions').binding(chat)?.session.open()
    onReady({
      draft: () => info.hooks.input.getSnapshot().draft,
      focus() {
        wish()
        const controls = element.querySelectorAll<HTMLElement>(
          '[data-composer-seat] :is(textarea, [tabindex="0"], button)',
        )
        const shown = [...controls].filter((control) => control.checkVisibility())
        const input = shown.find((control) => control instanceof HTMLTextAreaElement)
        ;(input ?? shown[0])?.focus({ preventScroll: true })
      },
    })
    return () => {
      mounted.abort()
      onReady(undefined)
    }
  }, [ctx, chat, info, onReady])

  const embedding = useMemo(
    () => ({ conversation, drop, placeholder, empty, answerAction }),
    [conversation, placeholder, empty, answerAction],
  )
  return (
    <div ref={area} data-embedded-chat={chat} style={{ height: '100%', minHeight: 0 }}>
      <EmbeddingContext.Provider value={embedding}>{tree}</EmbeddingContext.Provider>
    </div>
  )
}

export function embeddedChat(ctx: Cordis): ComponentType<EmbeddedChatProps> {
  const sessions = service<Sessions>(ctx, 'sessions')
  const subscribe = (listener: () => void): (() => void) => sessions.list.subscribe(listener)
  return function EmbeddedChat(props) {
    // The page hears of a new chat on a stream of its own, so the chat may be unknown for a moment.
    const info = useSyncExternalStore(subscribe, () => sessions.provideInfo(props.chat))
    return info && <Mounted key={props.chat} {...props} ctx={ctx} info={info} />
  }
}
