/**
 * A child chat is hidden by archiving it, and DSH 0.2 lets no archived chat take a step. So it leaves the archive for
 * as long as it works, and is in the chat list meanwhile. Its record says so, in case the host dies before it is back.
 */
import { listen, service, type Cordis } from '../../common/cordis.ts'
import { liveAgent, type Agent } from '../../common/host/agent.ts'
import type { Scope } from '../../ports/scope.ts'
import { lineageOf, recordedChats, setLineage } from './lineage.ts'

interface Archive {
  archivedSessionIds: readonly string[]
  archiveSession(id: string): Promise<void>
  unarchiveSession(id: string): Promise<void>
}

export const GATE_NEEDS = ['workspaceRegistry.archivedSessionIds', 'workspaceRegistry.unarchiveSession']

export function letChildrenWork(ctx: Cordis, scope: Scope): void {
  const archive = service<Archive>(ctx, 'workspaceRegistry')
  const lifted = new Set(recordedChats(ctx).filter((chat) => lineageOf(ctx, chat)?.hidden === 'lifted'))
  const mark = (chat: string, hidden: 'archived' | 'lifted'): void =>
    setLineage(ctx, chat, { parent: lineageOf(ctx, chat)!.parent, hidden })
  // A step that starts while its chat is on the way back must wait, or the gate would refuse the next one.
  let returning = Promise.resolve()

  async function putBack(): Promise<void> {
    for (const chat of lifted) {
      if (liveAgent(ctx, chat)?.status === 'running') continue
      try {
        await archive.archiveSession(chat)
        lifted.delete(chat)
        mark(chat, 'archived')
      } catch {
        // DSH refuses while a job or a subagent of the chat is at work. The end of that makes some agent idle.
      }
    }
  }
  const hideIdle = (): Promise<void> => (returning = returning.then(putBack))

  async function beforeStep({ agent }: { agent: Agent }, next: () => Promise<unknown>): Promise<unknown> {
    if (!agent.session.header.isSeeded || !lineageOf(ctx, agent.id)?.hidden) return next()
    await returning
    if (archive.archivedSessionIds.includes(agent.id)) {
      mark(agent.id, 'lifted')
      lifted.add(agent.id)
      await archive.unarchiveSession(agent.id)
    }
    return next()
  }

  scope.defer(hideIdle)
  listen(ctx, scope, 'agent/pre-step', beforeStep, { prepend: true })
  listen(ctx, scope, 'agent/status', ({ status }: { status: string }) => void (status === 'idle' && hideIdle()))
  void hideIdle()
}
