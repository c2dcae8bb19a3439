import type { Adapter } from '../../common/adapter.ts'
import { service, type Cordis } from '../../common/cordis.ts'
import { liveAgent, type Agent, type Resumer, type SessionHeader } from '../../common/host/agent.ts'
import { CHATS_NEEDS, openChats } from '../../common/host/chats.ts'
import type { Chat, ChatsPort } from '../../ports/host/chats.ts'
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

export const resumer: Resumer = { needs: ['agents.get', 'apiProxy.sessions.models'], load: loadAgent }

export const chats: Adapter<ChatsPort> = {
  needs: [...CHATS_NEEDS, ...resumer.needs, 'sessionPersistence.list'],
  open(ctx, scope) {
    // Listing reads every log's header, and a header never changes.
    let stored = new Map<string, Chat>()
    const listStored = async (): Promise<Chat[]> => {
      const headers = await service<{ list(): Promise<SessionHeader[]> }>(ctx, 'sessionPersistence').list()
      stored = new Map(headers.map((header) => [header.id, chatOf(header)]))
      return [...stored.values()]
    }
    return openChats(ctx, scope, {
      resumer,
      started: 'agent/session-start',
      describe: ({ header }) => chatOf(header),
      listStored,
      findStored: async (id) => stored.get(id) ?? (await listStored()).find((chat) => chat.id === id),
    })
  },
}
