export interface Command {
  name: string
  description: { en: string; zh: string }
  /** The placeholder for the text after the command. */
  hint?: { en: string; zh: string }
  /**
   * Runs at once, also during a turn. The result is shown in the transcript. So is an error: its `text` in the page's
   * language if it has one, or else its message.
   */
  run(call: { chat: string; text: string; signal: AbortSignal }): Promise<string>
}

export interface CommandsPort {
  /** Adds a slash command until the port's scope closes. False if the name is taken. */
  add(command: Command): boolean
}
