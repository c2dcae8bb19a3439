/** The terminal's public interface on the host. */
import type { PtyExit, PtySignal } from '../../dsh/ports/host/pty.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import type { Job, Size, TabInfo } from '../protocol.ts'

export interface OpenOptions {
  /** Without a chat, the terminal is in no dock and is not stored. */
  chat?: string
  /** By default, the login shell. */
  argv?: readonly string[]
  /** By default the chat's folder, or the user's home. */
  cwd?: string
  name?: string
  env?: Record<string, string>
  size?: Size
}

export interface TerminalTab {
  readonly info: TabInfo
  /** The command that the shell says it is running. Undefined at a prompt, and without the shell integration. */
  readonly command: string | undefined
  /** The end of the program that runs now or ran last, after all of its output. */
  readonly exited: Promise<PtyExit>
  /** The scrollback and screen as plain text, or a full-screen program's screen. A stopped tab gives its history. */
  text(): Promise<string>
  /** Raw output since the last call, from a 1 MB tail. */
  read(): string
  /** Gets raw output, escape sequences included, once `text` shows it. */
  watch(scope: Scope, listener: (output: string) => void): void
  /** Types. `\r` is Enter. Throws if nothing runs in the tab. */
  write(input: string | Buffer): void
  /** A window that shows the tab sets its size again. */
  resize(size: Size): void
  /** Signals the foreground process group and gives its id. */
  signal(signal: PtySignal): Promise<number>
  /** Ends the process tree. The tab stays, as exited. */
  terminate(): Promise<void>
  /** Ends the process tree, removes the tab and erases its history. */
  close(): Promise<void>
}

export type EnvironmentSource = (chat: string) => Record<string, string> | Promise<Record<string, string>>

export interface Terminals {
  open(options: OpenOptions): Promise<TerminalTab>
  /** A chat's tabs, stopped ones too, in the order of its tab bar. */
  tabs(chat: string): Promise<TerminalTab[]>
  /** Every terminal in memory, in creation order. */
  all(): TerminalTab[]
  /** What would be cut short if the chat's terminals were stopped. An idle shell is not listed. */
  jobs(chat: string): Promise<Job[]>
  /** Ends the chat's processes and keeps its tabs and their history. Releasing a desk does this too. */
  stop(chat: string): Promise<void>
  /** Adds variables to every program that starts in a chat's tab from now on. */
  addEnvironment(scope: Scope, source: EnvironmentSource): void
  /** A tab of the chat was opened, closed or renamed, or changed its status or folder. */
  onChange(scope: Scope, listener: (chat: string) => void): void
}
