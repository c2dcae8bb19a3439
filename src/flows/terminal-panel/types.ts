/** `ctx.remote.terminalPanel`, for other plugins. This file is published as `dsh-devdesk/types` and imports nothing. */

export type RemoteResult<Value> =
  { ok: true; value: Value } | { ok: false; error: { code: string; message: string; details: object } }

export type TerminalSignal = 'SIGINT' | 'SIGTERM' | 'SIGKILL' | 'SIGTSTP' | 'SIGHUP'

/** `exitCode` is null if a signal ended the program. */
export type TerminalStatus = { kind: 'running' } | { kind: 'exited'; exitCode: number | null; signal: string | null }

export interface SpawnSpec {
  /** Empty for the login shell. */
  argv: string[]
  /** Empty or `~` for the user's home. */
  cwd: string
  rows: number
  cols: number
  name?: string
}

export interface Spawned {
  id: string
  pid: number
  /** The program's name, such as `zsh`. */
  shell: string
}

export interface TerminalSession extends Spawned {
  name?: string
  cwd: string
  status: TerminalStatus
}

export interface FileContent {
  /** Absolute. */
  path: string
  /** Empty unless `kind` is `text`. */
  content: string
  kind: 'text' | 'image' | 'pdf' | 'audio' | 'video' | 'binary'
  dataUrl?: string
  size?: number
}

/** Each method as the host runs it. */
export interface TerminalPanelMethods {
  spawn(spec: SpawnSpec): Spawned
  /** `submit` appends Enter. */
  write(id: string, text: string, submit: boolean): { ok: true }
  /** Output since the last read, from a 1 MB tail. */
  read(id: string): { delta: string; status: TerminalStatus }
  /** Signals the foreground process group. */
  signal(id: string, sig: TerminalSignal): { delivered: true; targetPgid: number }
  /** Resolves when the process tree is gone. The session stays, as exited. */
  terminate(id: string): { ok: true }
  /** In creation order. */
  list(): { sessions: TerminalSession[] }
  /** Ends the session if it runs, and forgets it. An unknown id is fine. */
  dispose(id: string): { ok: true }
  resize(id: string, cols: number, rows: number): { ok: true }
  /** `~` is home. A relative path resolves against `cwd`, by default the host's. */
  readFile(path: string, cwd?: string): FileContent
}

/** Each method as a plugin calls it. */
export type TerminalPanel = {
  [Name in keyof TerminalPanelMethods]: (
    ...args: [...Parameters<TerminalPanelMethods[Name]>, signal?: AbortSignal]
  ) => Promise<RemoteResult<ReturnType<TerminalPanelMethods[Name]>>>
}
