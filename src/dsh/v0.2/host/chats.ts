import type { Adapter } from '../../common/adapter.ts'
import { listen, service, type Cordis } from '../../common/cordis.ts'
import { folderOf, liveAgent, type Agent, type Session, type SessionHeader } from '../../common/host/agent.ts'
import { CHATS_NEEDS, openChats } from '../../common/host/chats.ts'
import type { Chat, ChatsPort } from '../../ports/host/chats.ts'
import { LINEAGE_NEEDS, lineageOf, recordForks } from './lineage.ts'
import { controller, resumer } from './sessions.ts'

interface Observation {
  header: SessionHeader
  inheritedEventCount: number
  projections?: { values: { workingDirectory?: string | null } }
  [Symbol.dispose](): void
}

interface SessionQuery {
  listSessions(): Promise<{ header: SessionHeader }[]>
  observeSession(id: string): Promise<Observation>
}

function chatOf(ctx: Cordis, header: SessionHeader, folder: string | undefined, inherited: number): Chat {
  const { id, parentSession, isSeeded, origin, agentPreset: preset, createdAt } = header
  const parent = parentSession ?? (isSeeded ? lineageOf(ctx, id)?.parent : undefined)
  return { id, folder, parent, subagent: origin === 'subagent', inherited, preset, createdAt }
}

export const chats: Adapter<ChatsPort> = {
  needs: [
    ...CHATS_NEEDS,
    ...LINEAGE_NEEDS,
    ...resumer.needs,
    'sessionController.fork',
    'sessionController.list',
    'sessionQuery.listSessions',
    'sessionQuery.observeSession',
    'workingDirectory.get',
  ],
  open(ctx, scope) {
    const query = (): SessionQuery => service(ctx, 'sessionQuery')
    recordForks(ctx, scope)

    // A stored chat's folder and inheritance are in its log, which changes only while the chat is in memory.
    const read = new Map<string, Chat>()
    listen(ctx, scope, 'agent/disposed', ({ agent }: { agent: Agent }) => void read.delete(agent.id))
    async function findStored(id: string): Promise<Chat | undefined> {
      if (read.has(id)) return read.get(id)
      try {
        const observed = await query().observeSession(id)
        const { header, inheritedEventCount, projections } = observed
        const chat = chatOf(ctx, header, projections?.values.workingDirectory ?? header.cwd, inheritedEventCount)
        observed[Symbol.dispose]()
        read.set(id, chat)
        return chat
      } catch (error) {
        if ((error as { code?: string }).code === 'SESSION_QUERY_SESSION_NOT_FOUND') return undefined
        throw error
      }
    }

    async function listStored(): Promise<Chat[]> {
      const [records, { items }] = await Promise.all([query().listSessions(), controller(ctx).list({}, scope.signal)])
      const folders = new Map(items.map((item) => [item.sessionId, item.projections?.values.workingDirectory]))
      const stored: Chat[] = []
      for (const { header } of records) {
        if (liveAgent(ctx, header.id)) continue
        const folder = folders.get(header.id)
        const listed = chatOf(ctx, header, folder ?? header.cwd, 0)
        // DSH's list has the folder of nearly every chat. One broken log must not hide the others.
        const exact = folder && !header.isSeeded ? undefined : await findStored(header.id).catch(() => undefined)
        stored.push(exact ?? listed)
      }
      return stored
    }

    return openChats(ctx, scope, {
      resumer,
      started: 'agent/created',
      listStored,
      findStored,
      describe(session) {
        const { inheritedEventCount } = session as Session & { inheritedEventCount: number }
        return chatOf(ctx, session.header, folderOf(ctx, session), inheritedEventCount)
      },
    })
  },
}
