export interface Command {
  name: string
  description: string
  /** The placeholder for the text after the command. */
  hint?: string
  /** Runs at once, also during a turn. The result, or the error's message, is shown in the transcript. */
  run(call: { chat: string; text: string; signal: AbortSignal }): Promise<string>
}

export interface CommandsPort {
  /** Adds a slash command until the port's scope closes. False if the name is taken. */
  add(command: Command): boolean
}
