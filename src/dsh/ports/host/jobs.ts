/** The commands that an agent has left running in the background. */
export interface JobsPort {
  /** The label of each job of this chat that still runs. */
  running(chat: string): string[]
  /** Ends them without waking the agent, and waits a few seconds at most for them to exit. */
  stop(chat: string): Promise<void>
}
