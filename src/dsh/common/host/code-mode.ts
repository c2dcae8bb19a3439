/** The shapes of DSH's tool registry and prompt assembly that `run_code` involves. */
import type { Agent, UserMessage } from './agent.ts'

export const RUN_CODE = 'run_code'

export interface ToolSchema {
  name: string
  description: string
  parameters: Record<string, unknown>
}

export interface Assembly {
  sections: { name: string; text: string }[]
  tools: ToolSchema[]
}

export interface Execution {
  name: string
  arguments: unknown
  callId: string
  rootCallId: string
  token: symbol
  agent?: Agent
  signal: AbortSignal
  deferContext(message: UserMessage): void
  concludeTurn(): void
}

export interface ExecutionResult {
  isError: boolean
  content: { type: string; text?: string }[]
  error?: unknown
  meta?: unknown
  additionalContexts?: UserMessage[]
  concludesTurn?: boolean
}

export interface Tools {
  get(name: string, scope: object): (ToolSchema & { output: { schema: unknown } }) | undefined
  schemas(scope: object): ToolSchema[]
  register(definition: ToolSchema & { output: object; execute(input: unknown, call: Execution): unknown }): () => void
  presentAs(mode: 'both'): () => void
  execute(call: Partial<Execution> & { parent: symbol }): Promise<ExecutionResult>
}

export function offersCells(tools: readonly { name: string }[]): boolean {
  return tools.some(({ name }) => name === RUN_CODE)
}
