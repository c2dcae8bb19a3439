import type { Adapter } from '../adapter.ts'
import { service } from '../cordis.ts'
import { liveAgent, type Agent } from './agent.ts'
import type { JobsPort } from '../../ports/host/jobs.ts'

interface Jobs {
  list(caller: unknown): { id: string; label: string; status: string; ownerSession?: string; owner?: string }[]
  kill(id: string, caller: unknown): unknown
  wait(id: string, timeoutMs: number, caller: unknown): Promise<unknown>
}

const EXIT_MS = 5000

/** A job's caller is an agent on 0.1 and a chat's id on 0.2. `marker` is a service that only that generation has. */
export const jobsOver = (marker: string, callerOf: (agent: Agent) => unknown): Adapter<JobsPort> => ({
  needs: ['jobs.list', 'jobs.kill', 'jobs.wait', marker],
  open(ctx) {
    const registry = (): Jobs => service(ctx, 'jobs')
    function runningIn(chat: string): { id: string; label: string; caller: unknown }[] {
      const agent = liveAgent(ctx, chat)
      if (!agent) return []
      const caller = callerOf(agent)
      return registry()
        .list(caller)
        .flatMap(({ id, label, status, ownerSession, owner = ownerSession }) =>
          owner === chat && status === 'running' ? { id, label, caller } : [],
        )
    }
    return {
      running: (chat) => runningIn(chat).map(({ label }) => label),
      async stop(chat) {
        const running = runningIn(chat)
        for (const { id, caller } of running) registry().kill(id, caller)
        await Promise.all(running.map(({ id, caller }) => registry().wait(id, EXIT_MS, caller)))
      },
    }
  },
})
