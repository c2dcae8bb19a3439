/** Rows of our own for a tool's calls in the transcript. */
import type { ComponentType, ReactNode } from 'react'

export interface ToolCallView {
  state: 'running' | 'done' | 'failed' | 'stopped'
  /** The arguments as the model wrote them, which need not be valid JSON. */
  input: string
  output: string
  /** What the tool kept for its row, where the host stores that. */
  view?: unknown
}

export interface ToolRowsPort {
  /** Until the port closes. Calls that the tool makes itself stay listed below the row. */
  add(tool: string, Component: ComponentType<{ call: ToolCallView }>): void
  /** DSH's one-line row, which opens to show its children. A failure's mark takes the icon's place. */
  Row: ComponentType<{
    state: ToolCallView['state']
    icon: ReactNode
    title: string
    summary: ReactNode
    children: ReactNode
  }>
}
