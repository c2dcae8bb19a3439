/** The chats port, given what each generation does in its own way. */
import type { Chat, ChatEvents, ChatsPort, Permission } from '../../ports/host/chats.ts'
import type { Scope } from '../../ports/scope.ts'
import { listen, service, type Cordis } from '../cordis.ts'
import { liveAgent, pluginMessage, presetOf } from './agent.ts'
import type { Agent, Agents, Resumer, Session, SessionEvent, UserMessage } from './agent.ts'
import { flush } from './delivery.ts'

export interface ChatSource {
  resumer: Resumer
  /** The event that announces an agent. */
  started: string
  describe(session: Session): Chat
  /** Every chat on disk. */
  listStored(): Promise<Chat[]>
  findStored(id: string): Promise<Chat | undefined>
}

export const CHATS_NEEDS = ['agents.list', 'sandboxPolicy.resolve', 'sessions.flush']

export function openChats(ctx: Cordis, scope: Scope, source: ChatSource): ChatsPort {
  const describe = (agent: Agent): Chat => ({ ...source.describe(agent.session), preset: presetOf(ctx, agent) })
  const allLive = (): Chat[] => service<Agents>(ctx, 'agents').list().map(describe)
  const live = (id: string): Chat | undefined => {
    const agent = liveAgent(ctx, id)
    return agent && describe(agent)
  }

  const onLog = <Data>(type: string, emit: (chat: Chat, data: Data, seq: number) => void): void =>
    listen(ctx, scope, 'session/event', (session: Session, event: SessionEvent) => {
      if (event.type === type) emit(live(session.id) ?? source.describe(session), event.data as Data, event.seq)
    })
  const onAgent = <Payload>(event: string, emit: (chat: Chat, payload: Payload) => void): void =>
    listen(ctx, scope, event, (payload: Payload & { agent: Agent }) => emit(describe(payload.agent), payload))
  const sources: { [Name in keyof ChatEvents]: (emit: (event: ChatEvents[Name]) => void) => void } = {
    opened: (emit) =>
      onAgent<{ source: string }>(source.started, (chat, { source: how }) => {
        if (how === 'startup' || how === 'resume') emit({ chat, how: how === 'resume' ? 'resumed' : 'new' })
      }),
    closed: (emit) => onAgent('agent/disposed', (chat) => emit({ chat })),
    message: (emit) =>
      onAgent<{ message: UserMessage }>('agent/inbox/inserted', (chat, { message }) =>
        emit({ chat, human: message.source.kind === 'user' }),
      ),
    status: (emit) =>
      onAgent<{ status: string }>('agent/status', (chat, { status }) => emit({ chat, running: status === 'running' })),
    'turn-start': (emit) => onLog<{ turn: number }>('turn/start', (chat, { turn }, seq) => emit({ chat, turn, seq })),
    'turn-end': (emit) => onLog<{ turn: number }>('turn/end', (chat, { turn }, seq) => emit({ chat, turn, seq })),
    permission: (emit) =>
      onLog<{ mode: Permission }>('sandbox/mode', (chat, { mode }) => emit({ chat, permission: mode })),
  }

  return {
    live,
    allLive,
    list: async () => [
      ...new Map([...(await source.listStored()), ...allLive()].map((chat) => [chat.id, chat])).values(),
    ],
    find: async (id) => live(id) ?? source.findStored(id),
    load: async (id) => describe(await source.resumer.load(ctx, id)),
    async save(id) {
      const agent = liveAgent(ctx, id)
      if (agent) await flush(ctx, agent)
    },
    isRunning: (id) => liveAgent(ctx, id)?.status === 'running',
    permission(id) {
      const session = liveAgent(ctx, id)?.session
      const policy = service<{ resolve(request: { session: Session }): { mode: Permission } }>(ctx, 'sandboxPolicy')
      return session && policy.resolve({ session }).mode
    },
    async note(id, { text, summary }) {
      const agent = liveAgent(ctx, id) ?? (await source.resumer.load(ctx, id))
      agent.inject(pluginMessage(text, summary))
    },
    on: (name, listener) => sources[name](listener),
  }
}
