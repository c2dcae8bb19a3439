import type { Adapter } from '../../common/adapter.ts'
import { service } from '../../common/cordis.ts'
import { liveAgent, type Agent } from '../../common/host/agent.ts'
import type { JobsPort } from '../../ports/host/jobs.ts'

interface Jobs {
  list(caller: Agent): { id: string; label: string; status: string; ownerSession?: string }[]
  kill(id: string, caller: Agent): unknown
  wait(id: string, timeoutMs: number, caller: Agent): Promise<unknown>
}

const EXIT_MS = 5000

export const jobs: Adapter<JobsPort> = {
  // The API proxy marks the generation whose jobs take an agent as their caller.
  needs: ['jobs.list', 'jobs.kill', 'jobs.wait', 'apiProxy.sessions'],
  open(ctx) {
    const registry = (): Jobs => service(ctx, 'jobs')
    function runningIn(chat: string): { id: string; label: string; agent: Agent }[] {
      const agent = liveAgent(ctx, chat)
      if (!agent) return []
      return registry()
        .list(agent)
        .flatMap(({ id, label, status, ownerSession }) =>
          ownerSession === chat && status === 'running' ? { id, label, agent } : [],
        )
    }
    return {
      running: (chat) => runningIn(chat).map(({ label }) => label),
      async stop(chat) {
        const running = runningIn(chat)
        for (const { id, agent } of running) registry().kill(id, agent)
        await Promise.all(running.map(({ id, agent }) => registry().wait(id, EXIT_MS, agent)))
      },
    }
  },
}
