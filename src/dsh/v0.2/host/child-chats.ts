import { randomUUID } from 'node:crypto'
import type { Adapter } from '../../common/adapter.ts'
import { service, wrapMethod, type Cordis } from '../../common/cordis.ts'
import { folderOf, logOf, type Agent, type Session } from '../../common/host/agent.ts'
import { CHILD_NEEDS, clearGoal, copyQueue, createChild, hideEarly, stopChild } from '../../common/host/children.ts'
import { DEFAULT_MODEL_NEEDS, sparingDefaultModel, type Workspaces } from '../../common/host/children.ts'
import { flush } from '../../common/host/delivery.ts'
import { openJobs } from '../../common/host/jobs.ts'
import { eventsOf } from '../../common/host/log-events.ts'
import { settingsSeed } from '../../common/host/seed.ts'
import type { Child, ChildChatsPort, ChildSpec } from '../../ports/host/child-chats.ts'
import { GATE_NEEDS, letChildrenWork } from './archive-gate.ts'
import { copyModel, copyPermission } from './inherit.ts'
import { LINEAGE_NEEDS, setLineage } from './lineage.ts'
import { wholeSeed, type Seed } from './seed.ts'
import { controller, loadAgent, resumer } from './sessions.ts'
import { directories } from './working-directory.ts'

function seedOf(parent: Agent, { history, unfinished }: ChildSpec): Seed {
  const { nextTurn, nextStep } = (parent as Agent & { inbox: Record<'nextTurn' | 'nextStep', unknown[]> }).inbox
  if (history === 'whole')
    return wholeSeed(eventsOf(parent), { 'next-turn': nextTurn.length, 'next-step': nextStep.length }, unfinished)
  const seed = settingsSeed(eventsOf(parent))
  return { seed, inheritedEventCount: seed.length }
}

async function spawn(ctx: Cordis, parent: Agent, spec: ChildSpec): Promise<Child & { agent: Agent }> {
  const parentEnd = logOf(parent).length
  // Like a fork, it belongs to the parent's project wherever it works.
  const meta = { cwd: parent.session.header.cwd, isSeeded: true }
  const { agent } = await createChild(ctx, parent, { sessionId: spec.id, meta, ...seedOf(parent, spec) })
  const start = logOf(agent).length
  copyModel(parent, agent)
  copyPermission(ctx, parent, agent)
  const policy = service<{ resolve(of: { session: Session }): { mode: string } }>(ctx, 'sandboxPolicy')
  if (policy.resolve(agent).mode !== policy.resolve(parent).mode)
    throw new Error("DSH did not give the new chat its parent's permission.")
  const folder = spec.folder ?? folderOf(ctx, parent.session)
  if (folder !== undefined && folder !== folderOf(ctx, agent.session)) await directories(ctx).set(agent, folder)
  return { agent, start, parentEnd }
}

export const childChats: Adapter<ChildChatsPort> = {
  needs: [
    ...CHILD_NEEDS,
    ...DEFAULT_MODEL_NEEDS,
    ...GATE_NEEDS,
    ...LINEAGE_NEEDS,
    ...resumer.needs,
    'sandboxPolicy.resolve',
    'sessionController.rename',
    'sessionController.selectModel',
    'workingDirectory.set',
  ],
  open(ctx, scope) {
    letChildrenWork(ctx, scope)
    return {
      async create(spec) {
        const parent = await loadAgent(ctx, spec.parent)
        setLineage(ctx, spec.id, { parent: parent.id, hidden: 'archived' })
        await hideEarly(ctx, spec.id)
        const { agent, ...child } = await spawn(ctx, parent, spec)
        clearGoal(ctx, agent)
        await Promise.all([service<Workspaces>(ctx, 'workspaceRegistry').archiveSession(spec.id), flush(ctx, agent)])
        return child
      },
      stop: (chat) =>
        stopChild(
          ctx,
          openJobs(ctx, (agent) => agent.id),
          chat,
        ),
      // How this DSH's page and archive treat a chat that leaves memory has not been seen, so it stays.
      async unload() {},
      // DSH could unhide the child itself, but its id would still mark it as a side chat.
      async promote(chat, title) {
        const id = `session-${randomUUID()}`
        const original = await loadAgent(ctx, chat)
        setLineage(ctx, id, { parent: chat })
        const { agent } = await spawn(ctx, original, { id, parent: chat, history: 'whole', unfinished: 'Stopped.' })
        copyQueue(original, agent)
        await controller(ctx).rename({ sessionId: id, title })
        await flush(ctx, agent)
        return id
      },
      keepModelLocal(applies) {
        const spare = sparingDefaultModel(ctx, scope)
        wrapMethod(
          scope,
          controller(ctx),
          'selectModel',
          (select) =>
            (...args) =>
              applies(args[0].sessionId) ? spare(() => select(...args)) : select(...args),
        )
      },
    }
  },
}
