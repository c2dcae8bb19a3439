import { randomUUID } from 'node:crypto'
import type { Adapter } from '../../common/adapter.ts'
import { service, type Cordis } from '../../common/cordis.ts'
import { liveAgent, presetOf, type Agent } from '../../common/host/agent.ts'
import type { Child, ChildChatsPort, ChildSpec } from '../../ports/host/child-chats.ts'
import { callSessions } from './api-proxy.ts'
import { loadAgent } from './chats.ts'
import { localModels, MODEL_NEEDS } from './child-model.ts'
import { flush, inboxOf } from './delivery.ts'
import { eventsOf } from './log-events.ts'
import { settingsSeed, wholeSeed, withoutTodos } from './seed.ts'

interface Workspaces {
  list(): { sessionIds: readonly string[]; attachSession(id: string): Promise<void> }[]
  archiveSession(id: string): Promise<void>
  /** Private. */
  headers?: unknown
}

interface Goals {
  get(agent: Agent): { id: string; revision: number } | undefined
  clear(agent: Agent, goal: { id: string; revision: number }): unknown
}

interface Jobs {
  list(owner: Agent): { id: string; ownerSession?: string }[]
  kill(id: string, owner: Agent): unknown
}

interface Presets {
  composeFrom(child: Cordis, parent: Cordis): unknown
}

/**
 * Archives a chat that does not exist yet, so that it never flashes in the list and a crash cannot leave it there.
 * DSH archives only the ids in its private index of headers; without that index this does nothing.
 */
async function hideEarly(workspaces: Workspaces, id: string): Promise<void> {
  const { headers } = workspaces
  if (!(headers instanceof Map)) return
  headers.set(id, { id })
  await workspaces.archiveSession(id).finally(() => headers.delete(id))
}

export const childChats: Adapter<ChildChatsPort> = {
  needs: [
    'agents.create',
    'agentPresets.composeFrom',
    'sessions.flush',
    'workspaceRegistry.archiveSession',
    'apiProxy.sessions.rename',
    ...MODEL_NEEDS,
  ],
  open(ctx, scope) {
    const models = localModels(ctx, scope)
    const workspaces = (): Workspaces => service(ctx, 'workspaceRegistry')

    async function spawn(parent: Agent, spec: ChildSpec): Promise<Child & { agent: Agent }> {
      const events = eventsOf(parent)
      const seed = spec.history === 'whole' ? withoutTodos(wholeSeed(events, spec.unfinished)) : settingsSeed(events)
      // An agent ends with the context that created it, and a chat must outlive this plugin.
      const { root } = ctx as Cordis & { root: Cordis }
      const { agent } = await service<{ create(options: object): Promise<{ agent: Agent }> }>(root, 'agents').create({
        sessionId: spec.id,
        seed,
        meta: {
          cwd: spec.folder ?? parent.session.header.cwd,
          parentSession: parent.id,
          seedLength: seed.length,
          agentPreset: presetOf(ctx, parent),
        },
        agentOptions: (parent as Agent & { options: object }).options,
        setup: (child: Cordis) => void service<Presets>(ctx, 'agentPresets').composeFrom(child, parent.ctx),
      })
      const workspace = workspaces()
        .list()
        .find(({ sessionIds }) => sessionIds.includes(parent.id))
      // Neither is worth the chat: DSH refuses a folder outside the workspace, which leaves the child ungrouped,
      // and a model that is no longer served, which the child's composer then reports as the parent's does.
      await Promise.allSettled([workspace?.attachSession(spec.id), models.copy(parent.id, spec.id)])
      return { agent, start: seed.length, parentEnd: events.length }
    }

    return {
      async create(spec) {
        const parent = await loadAgent(ctx, spec.parent)
        await hideEarly(workspaces(), spec.id)
        const { agent, ...child } = await spawn(parent, spec)
        const goals = ctx.get('goals') as Goals | undefined
        const goal = goals?.get(agent)
        if (goal) goals?.clear(agent, { id: goal.id, revision: goal.revision })
        await Promise.all([workspaces().archiveSession(spec.id), flush(ctx, agent)])
        return child
      },
      async stop(chat) {
        const agent = liveAgent(ctx, chat) as (Agent & { cancel(cause: { kind: 'user' }): void }) | undefined
        if (!agent) return
        const jobs = ctx.get('jobs') as Jobs | undefined
        for (const job of jobs?.list(agent) ?? []) if (job.ownerSession === chat) jobs?.kill(job.id, agent)
        agent.cancel({ kind: 'user' })
        await agent.whenIdle()
      },
      async promote(chat, title) {
        const id = `session-${randomUUID()}`
        const spec = { id, parent: chat, history: 'whole', unfinished: 'Stopped.' } as const
        const original = await loadAgent(ctx, chat)
        const { agent } = await spawn(original, spec)
        // Stopping a turn leaves its queue, which is not part of a seed.
        for (const message of inboxOf(original).nextTurn) inboxOf(agent).append('next-turn', message)
        await callSessions(ctx, 'rename', { sessionId: id, title })
        await flush(ctx, agent)
        return id
      },
      keepModelLocal: (applies) => models.keepLocal(applies),
    }
  },
}
