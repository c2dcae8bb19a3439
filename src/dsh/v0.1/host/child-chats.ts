import { randomUUID } from 'node:crypto'
import type { Adapter } from '../../common/adapter.ts'
import { service, wrapMethod } from '../../common/cordis.ts'
import { liveAgent, type Agent } from '../../common/host/agent.ts'
import type { Child, ChildChatsPort, ChildSpec } from '../../ports/host/child-chats.ts'
import { callSessions } from './api-proxy.ts'
import { loadAgent } from './chats.ts'
import { localModels, MODEL_NEEDS } from './child-model.ts'
import {
  CHILD_NEEDS,
  clearGoal,
  copyQueue,
  createChild,
  hideEarly,
  stopChild,
  type Handle,
  type Workspaces,
} from '../../common/host/children.ts'
import { flush } from '../../common/host/delivery.ts'
import { openJobs } from '../../common/host/jobs.ts'
import { eventsOf } from '../../common/host/log-events.ts'
import { settingsSeed, wholeSeed, withoutTodos } from '../../common/host/seed.ts'

/** It outlasts the port, as the agents do. */
const handles = new WeakMap<Agent, Handle>()
const keep = (handle: Handle): Handle => (handles.set(handle.agent, handle), handle)

export const childChats: Adapter<ChildChatsPort> = {
  needs: [...CHILD_NEEDS, 'agents.resume', 'apiProxy.sessions.rename', ...MODEL_NEEDS],
  open(ctx, scope) {
    const models = localModels(ctx, scope)
    const jobs = openJobs(ctx, (agent) => agent)
    const workspaces = (): Workspaces => service(ctx, 'workspaceRegistry')
    const agents = service<{ resume: (options: object) => Promise<Handle> }>(ctx, 'agents')
    wrapMethod(scope, agents, 'resume', (resume) => (options) => resume(options).then(keep))

    async function spawn(parent: Agent, spec: ChildSpec): Promise<Child & { agent: Agent }> {
      const events = eventsOf(parent)
      const seed = spec.history === 'whole' ? withoutTodos(wholeSeed(events, spec.unfinished)) : settingsSeed(events)
      const meta = { cwd: spec.folder ?? parent.session.header.cwd, parentSession: parent.id, seedLength: seed.length }
      const { agent } = keep(await createChild(ctx, parent, { sessionId: spec.id, seed, meta }))
      // A model that is no longer served is not worth the chat: the child's composer reports it as the parent's does.
      await models.copy(parent.id, spec.id).catch(() => {})
      return { agent, start: seed.length, parentEnd: events.length }
    }

    return {
      async create(spec) {
        const parent = await loadAgent(ctx, spec.parent)
        await hideEarly(ctx, spec.id)
        const { agent, ...child } = await spawn(parent, spec)
        clearGoal(ctx, agent)
        await Promise.all([workspaces().archiveSession(spec.id), flush(ctx, agent)])
        return child
      },
      stop: (chat) => stopChild(ctx, jobs, chat),
      async unload(chat) {
        const agent = liveAgent(ctx, chat)
        if (!agent || !(await models.survivesUnloading(agent).catch(() => false))) return
        await flush(ctx, agent)
        await handles.get(agent)?.dispose()
      },
      async promote(chat, title) {
        const id = `session-${randomUUID()}`
        const spec = { id, parent: chat, history: 'whole', unfinished: 'Stopped.' } as const
        const original = await loadAgent(ctx, chat)
        const { agent } = await spawn(original, spec)
        copyQueue(original, agent)
        await callSessions(ctx, 'rename', { sessionId: id, title })
        await flush(ctx, agent)
        return id
      },
      keepModelLocal: (applies) => models.keepLocal(applies),
    }
  },
}
