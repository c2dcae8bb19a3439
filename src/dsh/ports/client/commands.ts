export interface CommandsPort {
  /** Calls back in the page where the user ran one of the host's slash commands: with its result, or its error. */
  onRun(
    name: string,
    listener: (chat: string, result: string) => void,
    failed?: (chat: string, error: string) => void,
  ): void
}
