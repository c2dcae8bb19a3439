/** Steers an agent away from folders that it must not change. */

export interface WriteGuardPort {
  /** Asked before a file tool writes the absolute `path`. A sentence refuses the call, and is what the model reads. */
  refuse(check: (write: { folder: string; path: string }) => string | undefined): void
  /** Asked when a command or a cell was denied a write. `text` is its input and output; a sentence is added to the result. */
  explain(hint: (denial: { folder: string; text: string }) => string | undefined): void
}
