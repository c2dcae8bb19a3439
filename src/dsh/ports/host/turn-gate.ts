/** Keeps a chat from working until its folder is ready. No message is lost, whatever happens meanwhile. */

export interface Passage {
  chat: string
  folder: string | undefined
  /** What is next: an idle chat's new message, a model request, a tool, or listing files for `@` completion. */
  before: 'message' | 'request' | 'tool' | 'completion'
  /** A brand-new chat that has had no turn. */
  fresh: boolean
}

/** `signal` aborts when the user stops the chat. A rejection ends the turn, or fails the tool call. */
export type Wait = (signal: AbortSignal) => Promise<void>

export interface TurnGatePort {
  /** `check` runs before every request and tool, so it must be quick. The messages of a refused turn stay queued. */
  hold(check: (passage: Passage) => Wait | undefined): void
  hasQueued(chat: string): boolean
  /** Runs a chat's queued messages, in that chat or in `other`. */
  resume(chat: string, other?: string): Promise<void>
}
