/** Runs a process of ours with no more rights than a chat's own commands have. */
import type { Permission } from './chats.ts'

/** A chat's rights at one moment. They are fixed for a process when it starts: watch the chat's `permission` event. */
export interface Confinement {
  readonly permission: Permission
  /** The folder that the chat works in, and may write to under `workspace-write`. */
  readonly folder: string
  /**
   * The command to spawn in place of `argv`. It ends with `argv`, so more arguments can be appended.
   * `writable` names further folders, which must exist; they are granted
   * under `workspace-write` alone. Rejects with the reason if there is no sandbox backend, or none that can grant them.
   */
  confine(argv: readonly string[], writable?: readonly string[]): Promise<string[]>
}

export interface SandboxPort {
  /** Throws unless the chat is loaded. */
  confinementOf(chat: string): Confinement
  /** The host's environment without credentials. */
  environment(): Record<string, string>
}
