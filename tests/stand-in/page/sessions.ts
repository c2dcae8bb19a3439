/**
 * After api/session-controller/src/client/contract/sessions.ts, client/ui-workspace/src/client/navigation.ts,
 * client/ui-conversation/src/client/contract/input.ts and client/ui-chat/src/client/contract/snapshot.ts.
 */
import { api, store } from './store.ts'

export const list = store({ byId: {} })
export const mounted = store<string | undefined>(undefined)
export const locale = store({ active: 'en' })
const bindings = new Map()

function nodesOf(events) {
  let turn: number
  return events.flatMap(({ type, seq, data }) => {
    if (type === 'turn/start') turn = data.turn
    const node = (kind: string, content: object) => ({
      key: `node:${seq}`,
      anchorSeq: seq,
      kind,
      location: { turn: { turn } },
      data: content,
    })
    if (type === 'user/message')
      return node(data.source.kind === 'user' ? 'user' : 'context', { ...data, text: data.content[0].text })
    if (type === 'tool/result') {
      const { name, arguments: argsRaw } = events.find((call) => call.data.callId === data.message.toolCallId).data
      return node('tool-call', { name, block: { call: { argsRaw }, ...data.message } })
    }
    const text = type === 'assistant/message' && data.message.content[0]?.text
    return text
      ? node('turn-tail', {
          text,
          closing: { finalNode: { messageId: data.message.id }, blocks: [{ kind: 'text', text }] },
        })
      : []
  })
}

/** In place of DSH's streams. */
export async function refresh() {
  const [{ items }, { look }] = await Promise.all([api('session/list', { _request: {} }), api('stand-in/state')])
  list.set({ byId: Object.fromEntries(items.map(({ sessionId: id, blank, running }) => [id, { id, blank, running }])) })
  locale.set({ active: look.locale ?? 'en' })
  document.body.toggleAttribute('data-ds-dark-theme', look['ui-theme'] === 'dark')
  for (const [sessionId, { nodes }] of bindings) {
    const { records } = await api('session/page', { request: { address: { sessionId } } })
    nodes.set(nodesOf(records.map(({ event }) => event)))
  }
}

function bind(sessionId: string) {
  const state = store({ draft: '' })
  const focus = () =>
    document.querySelector<HTMLElement>(`[data-conversation-session="${sessionId}"] textarea`)?.focus()
  return { sessionId, nodes: store([]), input: { state, setDraft: (draft: string) => state.set({ draft }), focus } }
}

export function retain(id: string) {
  if (!(id in list.getSnapshot().byId)) throw new Error(`unknown session ${id}`)
  if (!bindings.has(id)) bindings.set(id, bind(id))
  return { sessionId: id, binding: bindings.get(id), ready: Promise.resolve(), release() {} }
}

export const openSession = (id: string) => mounted.set(retain(id).sessionId)

export function provideSessions(ctx) {
  ctx.provide('sessions', { list, retain, refresh, scope: (id: string) => bindings.get(id) })
  ctx.provide('uiSession', { sessionStatus: store(new Map()) })
  ctx.provide('uiWorkspace', { openSession })
  ctx.provide('locale', locale)
  ctx.provide('commandUi', {})
  function requestDraftInitialization({ input }, { prompt }) {
    input.setDraft([input.state.getSnapshot().draft, prompt].filter(Boolean).join('\n\n'))
    return 'applied'
  }
  ctx.provide('conversation', { input: { for: (scope) => scope.input, requestDraftInitialization } })
}
