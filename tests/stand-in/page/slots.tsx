/**
 * After docs/subsystems/slots.md, client/ui-subagent/src/client/sidebar-chat/index.tsx,
 * client/ui-conversation/src/client/skeleton/ConversationContent.tsx and client/ui-chat/src/client/chat/ChatNodeSeat.tsx.
 */
import { createContext, useContext, type ReactNode } from 'react'
import { api, store, useStore } from './store.ts'

const entries = new Set()
const version = store(0)
const Binding = createContext(undefined)
const NO_NODES = store([])
let root

export function SessionProvider({ session, children }) {
  return <Binding.Provider value={session.binding}>{children}</Binding.Provider>
}

const renderSlot = (name: string, props = {}): ReactNode =>
  name === 'conversation.session' ? <Transcript /> : <Slot name={name} {...props} />
const renderFactorySlot = (_name: string, _props, { slots }) => <Content View={slots.views} />

export function Slot({ name, entryKey, ...props }) {
  useStore(version)
  const binding = useContext(Binding)
  const nodes = useStore(binding?.nodes ?? NO_NODES)
  const transcript = { order: nodes.map(({ key }) => key), nodes: new Map(nodes.map((node) => [node.key, node])) }
  const standard = binding && {
    sessionId: binding.sessionId,
    useChat: (select) => select(transcript),
    useSession: (select) => select({ running: false, openState: 'open' }),
  }
  return [...entries]
    .filter((entry) => entry.name === name && entry.key === entryKey)
    .map(({ Component, children, serial }) => (
      <Component
        key={serial}
        {...standard}
        {...props}
        {...(children && { SessionProvider, renderSlot })}
        renderFactorySlot={renderFactorySlot}
      />
    ))
}

function Transcript() {
  return (
    <div data-chat-flow="" style={{ flex: 1, overflow: 'auto' }}>
      {useStore(useContext(Binding).nodes).map(({ key, location, data }) => (
        <div key={key} data-chat-node-key={key} data-chat-turn={location.turn.turn}>
          <p>{data.text}</p>
          {data.block && <Slot name="tool.call.toolview" entryKey={data.name} block={data.block} />}
          {data.closing && (
            <Slot name="conversation.chat.assistant-actions" messageId={data.closing.finalNode.messageId} />
          )}
        </div>
      ))}
    </div>
  )
}

async function submit(sessionId: string, line: string) {
  const request = { sessionId, requestId: crypto.randomUUID(), content: [{ type: 'text', text: line }] }
  if (!line.startsWith('/')) return api('session/prompt', { request })
  const { result } = await api('commands/execute', { agentId: sessionId, line, submittedAttachments: [] })
  root.emit('command/executed', sessionId, line.slice(1).split(' ')[0], result)
}

/** DSH's composer is a rich editor, which this text area does not imitate. */
export function Content({ View = Transcript }) {
  const { sessionId, input } = useContext(Binding)
  const { draft } = useStore(input.state)
  function onKeyDown(event) {
    if (event.key !== 'Enter') return
    event.preventDefault()
    input.setDraft('')
    void submit(sessionId, draft)
  }
  return (
    <div
      data-conversation-session={sessionId}
      style={{ flex: 1, minHeight: 0, display: 'flex', flexDirection: 'column' }}
    >
      <View renderSlot={renderSlot} />
      <div data-composer-seat="">
        {['input.dock', 'input.left', 'composer.dock'].map((name) => (
          <Slot key={name} name={`conversation.${name}`} />
        ))}
        <textarea
          aria-label="Message"
          style={{ width: '90%' }}
          value={draft}
          onChange={({ target }) => input.setDraft(target.value)}
          onKeyDown={onKeyDown}
        />
      </div>
    </div>
  )
}

export function provideSlots(ctx) {
  root = ctx
  const changed = () => version.set(version.getSnapshot() + 1)
  ctx.provide('slots', {
    inject: (_name: string, register) => register(),
    register(options, Component) {
      const entry = { ...options, Component, serial: version.getSnapshot() }
      entries.add(entry)
      changed()
      return () => (entries.delete(entry), changed())
    },
  })
}
