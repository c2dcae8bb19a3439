/** Sees what tools do to files, whether the model calls them or a `run_code` cell does. */

export interface ToolCall {
  chat: string
  tool: string
}

/** Each method holds the tool until it resolves, or until the call is cancelled. A rejection never fails the call. */
export interface ToolWatcher {
  /** A tool that can change files without naming them, such as a shell, is about to run. The result is called at its end. */
  running(call: ToolCall): Promise<() => void>
  /** A tool is about to write or delete the file at this real path. The result is told at its end whether it did. */
  writing(call: ToolCall, path: string): Promise<(written: boolean) => Promise<void>>
}

export interface ToolActivityPort {
  watch(watcher: ToolWatcher, report: (error: unknown) => void): void
  /** Whether a file tool keeps new content at this path for a moment, before it moves it into place. */
  isStaging(path: string): boolean
}
