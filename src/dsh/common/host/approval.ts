import type { ApprovalPort } from '../../ports/host/approval.ts'
import type { Adapter } from '../adapter.ts'
import { service } from '../cordis.ts'
import type { Agent } from './agent.ts'
import { languageOf } from './language.ts'
import type { ToolExecution } from './prompt.ts'

interface Approvals {
  request(request: {
    agent?: Agent
    toolName: string
    callId: string
    reason: string
    /** 0.2 shows this instead, in the page's language. */
    displayReason: Record<string, string>
    signal: AbortSignal
  }): Promise<string>
}

export const approval: Adapter<ApprovalPort> = {
  needs: ['approval.request'],
  open: (ctx) => ({
    async ask(call, { tool, reason }) {
      const { agent, callId, signal } = call.handle as ToolExecution
      const request = { agent, toolName: tool, callId, reason: reason[languageOf(ctx)], displayReason: reason, signal }
      return (await service<Approvals>(ctx, 'approval').request(request)) === 'allowed-once'
    },
  }),
}
