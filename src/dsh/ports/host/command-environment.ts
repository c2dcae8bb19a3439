/** Variables for the shell commands that an agent runs: in the foreground, as jobs, or in a persistent shell. */

export interface CommandEnvironmentPort {
  /** `variablesFor` is asked as each process starts. Its answer replaces inherited variables, and none that DSH sets. */
  add(variablesFor: (chat: string) => Record<string, string> | undefined): void
}
