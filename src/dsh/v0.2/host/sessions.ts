/** DSH 0.2's own session API, called in-process. */
import { service, type Cordis } from '../../common/cordis.ts'
import { liveAgent, type Agent, type Resumer } from '../../common/host/agent.ts'

export interface SessionController {
  resolveAgent(id: string): Promise<{ agent: Agent } | { error: Error }>
  create(request: { workspaceId: string } | { cwd: string }): Promise<{ sessionId: string }>
  fork: (request: { sessionId: string }) => Promise<unknown>
  rename(request: { sessionId: string; title: string }): Promise<unknown>
  selectModel: (request: { sessionId: string }) => Promise<unknown>
  list(
    request: object,
    signal: AbortSignal,
  ): Promise<{ items: { sessionId: string; projections?: { values: { workingDirectory?: string | null } } }[] }>
}

export const controller = (ctx: Cordis): SessionController => service(ctx, 'sessionController')

/** The agent of a chat, resumed if it is not in memory. */
export async function loadAgent(ctx: Cordis, id: string): Promise<Agent> {
  const live = liveAgent(ctx, id)
  if (live) return live
  const result = await controller(ctx).resolveAgent(id)
  if ('error' in result) throw result.error
  return result.agent
}

export const resumer: Resumer = { needs: ['agents.get', 'sessionController.resolveAgent'], load: loadAgent }
