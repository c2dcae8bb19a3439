import type { Adapter } from '../../common/adapter.ts'
import { listen, service, type Cordis } from '../../common/cordis.ts'
import { liveAgent, pluginMessage, presetOf } from '../../common/host/agent.ts'
import type { Agent, Agents, Session, SessionEvent, SessionHeader, UserMessage } from '../../common/host/agent.ts'
import type { Chat, ChatEvents, ChatsPort, Permission } from '../../ports/host/chats.ts'
import { callSessions } from './api-proxy.ts'

function chatOf({ id, cwd, parentSession, origin, seedLength = 0, agentPreset, createdAt }: SessionHeader): Chat {
  return {
    id,
    folder: cwd,
    parent: parentSession,
    subagent: origin === 'subagent',
    inherited: seedLength,
    preset: agentPreset,
    createdAt,
  }
}

/** The agent of a chat, resumed if it is not in memory. Needs `agents.get` and `apiProxy.sessions.models`. */
export async function loadAgent(ctx: Cordis, id: string): Promise<Agent> {
  // Asking for a session's models resumes it the way DSH's own page would, and changes nothing.
  if (!liveAgent(ctx, id)) await callSessions(ctx, 'models', { sessionId: id })
  const agent = liveAgent(ctx, id)
  if (!agent) throw new Error(`There is no chat ${id}.`)
  return agent
}

export const chats: Adapter<ChatsPort> = {
  needs: ['agents.get', 'agents.list', 'sessionPersistence.list', 'sandboxPolicy.resolve', 'apiProxy.sessions.models'],
  open(ctx, scope) {
    const describe = (agent: Agent): Chat => ({ ...chatOf(agent.session.header), preset: presetOf(ctx, agent) })
    const allLive = (): Chat[] => service<Agents>(ctx, 'agents').list().map(describe)
    const live = (id: string): Chat | undefined => {
      const agent = liveAgent(ctx, id)
      return agent && describe(agent)
    }
    // Listing reads every log's header, and a header never changes.
    const stored = new Map<string, Chat>()
    const list = async (): Promise<Chat[]> => {
      const headers = await service<{ list(): Promise<SessionHeader[]> }>(ctx, 'sessionPersistence').list()
      stored.clear()
      for (const header of headers) stored.set(header.id, chatOf(header))
      return [...new Map([...stored, ...allLive().map((chat) => [chat.id, chat] as const)]).values()]
    }

    const onLog = <Data>(type: string, emit: (chat: Chat, data: Data, seq: number) => void): void =>
      listen(ctx, scope, 'session/event', (session: Session, event: SessionEvent) => {
        if (event.type === type) emit(live(session.id) ?? chatOf(session.header), event.data as Data, event.seq)
      })
    const onAgent = <Payload>(event: string, emit: (chat: Chat, payload: Payload) => void): void =>
      listen(ctx, scope, event, (payload: Payload & { agent: Agent }) => emit(describe(payload.agent), payload))
    const sources: { [Name in keyof ChatEvents]: (emit: (event: ChatEvents[Name]) => void) => void } = {
      opened: (emit) =>
        onAgent<{ source: string }>('agent/session-start', (chat, { source }) => {
          if (source === 'startup' || source === 'resume') emit({ chat, how: source === 'resume' ? 'resumed' : 'new' })
        }),
      closed: (emit) => onAgent('agent/disposed', (chat) => emit({ chat })),
      message: (emit) =>
        onAgent<{ message: UserMessage }>('agent/inbox/inserted', (chat, { message }) =>
          emit({ chat, human: message.source.kind === 'user' }),
        ),
      status: (emit) =>
        onAgent<{ status: string }>('agent/status', (chat, { status }) =>
          emit({ chat, running: status === 'running' }),
        ),
      'turn-start': (emit) => onLog<{ turn: number }>('turn/start', (chat, { turn }, seq) => emit({ chat, turn, seq })),
      'turn-end': (emit) => onLog<{ turn: number }>('turn/end', (chat, { turn }, seq) => emit({ chat, turn, seq })),
      permission: (emit) =>
        onLog<{ mode: Permission }>('sandbox/mode', (chat, { mode }) => emit({ chat, permission: mode })),
    }

    return {
      live,
      allLive,
      list,
      find: async (id) => live(id) ?? stored.get(id) ?? (await list()).find((chat) => chat.id === id),
      load: async (id) => describe(await loadAgent(ctx, id)),
      isRunning: (id) => liveAgent(ctx, id)?.status === 'running',
      permission(id) {
        const session = liveAgent(ctx, id)?.session
        const policy = service<{ resolve(request: { session: Session }): { mode: Permission } }>(ctx, 'sandboxPolicy')
        return session && policy.resolve({ session }).mode
      },
      async note(id, { text, summary }) {
        const agent = liveAgent(ctx, id) ?? (await loadAgent(ctx, id))
        agent.inject(pluginMessage(text, summary))
      },
      on: (name, listener) => sources[name](listener),
    }
  },
}
