export interface CommandsPort {
  /** Calls back in the page where the user ran one of the host's slash commands, if it succeeded. */
  onRun(name: string, listener: (chat: string, result: string) => void): void
}
