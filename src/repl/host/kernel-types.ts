// The host's view of one kernel process. `startKernel` in kernel-process.ts makes one.
import type { Lost, Restored, ToolDescription, Variable } from '../kernel-protocol.ts'

export interface KernelOptions {
  /** Path of the kernel's script. */
  entry: string
  /** The chat's folder. */
  cwd: string
  /** The whole environment of the kernel: nothing is inherited. */
  env: Record<string, string | undefined>
  heapMb: number
  /** Wraps the command line in the sandbox. What it throws, `startKernel` throws. */
  confine?: (argv: string[]) => readonly string[]
  /** How long an interrupt may go unanswered before the kernel is killed. Defaults to a second. */
  killAfterMs?: number
}

export interface CellLimits {
  /** Time that the cell may take, not counting while it waits for a tool (or for its approval). */
  timeMs: number
  /** Time that the cell may take in all. */
  wallMs?: number
  /** Characters of printed output and returned value, together. */
  outputChars: number
}

export interface Cell {
  code: string
  /** Cells are numbered from 1, and a restore continues the snapshot's count. This can only raise the number. */
  number?: number
  /** What `tools.*` offers. Pass the same array again while it is unchanged, and it is not sent again. */
  tools: readonly ToolDescription[]
  /** Called in the async context of `run`'s caller, only with names in `tools`, and never after the cell has ended. */
  callTool(name: string, args: unknown): Promise<unknown>
  /** Set in the kernel's environment before the cell runs. */
  env?: Record<string, string>
  limits: CellLimits
  signal?: AbortSignal
}

export interface CellError {
  /** `syntax`: nothing ran. `crash`: the process ended by itself, for instance out of memory. */
  kind: 'syntax' | 'exception' | 'timeout' | 'abort' | 'crash'
  /** Complete for the model: cause, code frame, the names that were kept, the tool calls that a rerun would repeat. */
  message: string
  /** The edit that adds the one missing closing token. `old_string` occurs exactly once in the cell. */
  repair?: { old_string: string; new_string: string }
}

export interface CellResult {
  cell: number
  /** What was printed, trimmed to the limit, then notes such as an error that an earlier cell's timer threw. */
  logs: string[]
  /** The returned value or the last expression, as text. */
  value?: string
  error?: CellError
  /** The process is gone, and its bindings with it: the owner starts another and says what was rolled back. */
  died: boolean
}

export interface Snapshot {
  /** Opaque: store it and pass it to `restore`. */
  bytes: Uint8Array
  /** The number of the last cell that it includes. */
  cell: number
  lost: Lost[]
}

export interface SnapshotOptions {
  /** A binding that does not fit is named as lost. */
  maxBytes: number
  /** Makes a cell wait for this snapshot. Otherwise the snapshot gives way to a cell. */
  firm?: boolean
}

/** `run`, `snapshot` and `restore` take effect in the order of the calls, and may be called while it is starting. */
export interface KernelProcess {
  readonly pid: number | undefined
  readonly alive: boolean
  /** Resolves with the reason, as an English phrase, once the process and its children are gone. */
  readonly exited: Promise<string>
  /** Never rejects. */
  run(cell: Cell): Promise<CellResult>
  /** Stops the running cell as its signal would or, between cells, a callback that is stuck in a loop. */
  interrupt(): void
  /** Undefined when it gave way to a cell. Rejects when the kernel dies or does not answer. */
  snapshot(options: SnapshotOptions): Promise<Snapshot | undefined>
  /** For a new kernel. Rejects when the bytes are not a snapshot that it can read, or when it dies. */
  restore(bytes: Uint8Array): Promise<Restored>
  /** Works while a cell awaits. Undefined when the kernel is too busy to answer, or is gone. */
  variables(options: Pick<SnapshotOptions, 'maxBytes'>): Promise<Variable[] | undefined>
  /** Kills the process and its children at once. A running cell ends with `abort` and `died`. */
  dispose(): Promise<void>
}

export type StartKernel = (options: KernelOptions) => KernelProcess
