import type { Release } from '../scope.ts'

/** All that a system prompt may depend on, so that a parent, its side chat and a resumed chat get the same bytes. */
export interface Seat {
  folder?: string
  preset?: string
}

export interface ToolCall {
  chat: string
  callId: string
  signal: AbortSignal
  /** DSH's record of the call, for other ports to take back. */
  handle: unknown
}

export interface ToolSpec {
  name: string
  description: string
  /** A JSON Schema for an object. */
  parameters: Record<string, unknown>
  /** A rejection reaches the model as the tool's error. */
  run(input: unknown, call: ToolCall): Promise<string>
}

export interface PromptPort {
  /** Adds our one section to every system prompt. Its text is taken literally; empty text adds nothing. */
  section(text: (seat: Seat) => string): void
  /** Offers a tool to every chat. */
  tool(tool: ToolSpec): Release
}
