/** Programs in pseudo-terminals, outside the agent's sandbox. */

export type PtySignal = 'SIGINT' | 'SIGTERM' | 'SIGKILL' | 'SIGTSTP' | 'SIGHUP'

export interface PtyExit {
  /** Null if a signal ended the program. */
  exitCode: number | null
  signal: string | null
}

export interface PtySpec {
  argv: readonly string[]
  cwd: string
  /** Added to the host's environment, from which credentials have been removed. */
  env: Record<string, string>
  /** The value of `TERM`. */
  type: string
  cols: number
  rows: number
  /** How long `terminate` waits before it kills. */
  graceMs: number
  /**
   * Gets every byte of output, also what was still unread, or paused, when the program ended.
   * `bytes` is valid only during the call.
   */
  onOutput(bytes: Uint8Array): void
}

/** After the program has ended, `write`, `resize`, `pause` and `resume` do nothing. */
export interface Pty {
  readonly pid: number
  /** Resolves after the last output. */
  readonly exited: Promise<PtyExit>
  write(bytes: Uint8Array): void
  resize(cols: number, rows: number): void
  /** Stops reading, so that a program that goes on writing has to wait. */
  pause(): void
  resume(): void
  /** The process group that has the terminal now. */
  foreground(): Promise<number | undefined>
  /** Signals the foreground group and gives its id. */
  signal(signal: PtySignal): Promise<number>
  /** Hangs up, and resolves when the whole process tree is gone. An idle shell does not use up the grace. */
  terminate(): Promise<void>
}

export interface PtyPort {
  /** Rejects if the program cannot be found. */
  spawn(spec: PtySpec): Promise<Pty>
}
