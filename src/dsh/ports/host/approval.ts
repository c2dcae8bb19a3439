/** Asking the user, from inside a tool call, through DSH's own approval card. */
import type { ToolCall } from './prompt.ts'

export interface ApprovalPort {
  /**
   * Shows `reason` in the calling chat. True only if the user allows it: stopping the turn gives false, and so does
   * a chat whose policy is never to ask.
   */
  ask(call: ToolCall, question: { tool: string; reason: { en: string; zh: string } }): Promise<boolean>
}
