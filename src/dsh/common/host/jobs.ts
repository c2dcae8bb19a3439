import type { Adapter } from '../adapter.ts'
import type { Cordis } from '../cordis.ts'
import { liveAgent, type Agent } from './agent.ts'
import type { JobsPort } from '../../ports/host/jobs.ts'

interface Jobs {
  list(caller: unknown): { id: string; label: string; status: string; ownerSession?: string; owner?: string }[]
  kill(id: string, caller: unknown): unknown
  wait(id: string, timeoutMs: number, caller: unknown): Promise<unknown>
}

/** A job's caller is an agent on 0.1 and a chat's id on 0.2. */
type CallerOf = (agent: Agent) => unknown

const EXIT_MS = 5000

/** On a DSH without jobs, no chat has any. */
export function openJobs(ctx: Cordis, callerOf: CallerOf): JobsPort {
  const registry = (): Jobs | undefined => ctx.get('jobs') as Jobs | undefined
  function runningIn(chat: string): { id: string; label: string; caller: unknown }[] {
    const agent = liveAgent(ctx, chat)
    if (!agent) return []
    const caller = callerOf(agent)
    return (registry()?.list(caller) ?? []).flatMap(({ id, label, status, ownerSession, owner = ownerSession }) =>
      owner === chat && status === 'running' ? { id, label, caller } : [],
    )
  }
  return {
    running: (chat) => runningIn(chat).map(({ label }) => label),
    async stop(chat) {
      const running = runningIn(chat)
      for (const { id, caller } of running) registry()?.kill(id, caller)
      await Promise.all(running.map(async ({ id, caller }) => registry()?.wait(id, EXIT_MS, caller)))
    },
  }
}

/** `marker` is a service that only one generation has. */
export const jobsOver = (marker: string, callerOf: CallerOf): Adapter<JobsPort> => ({
  needs: ['jobs.list', 'jobs.kill', 'jobs.wait', marker],
  open: (ctx) => openJobs(ctx, callerOf),
})
