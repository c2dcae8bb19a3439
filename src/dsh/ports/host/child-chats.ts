/** Hidden chats that start from another chat. They take prompts, approvals and questions like any other. */
import type { Position } from './chat-log.ts'

export interface ChildSpec {
  id: string
  parent: string
  /** The parent's folder by default. */
  folder?: string
  /** `whole` includes the running turn. With `none` it has the parent's settings and no conversation. */
  history: 'whole' | 'none'
  /** Stands in for the result of each tool call that the parent has not finished. */
  unfinished: string
}

export interface Child {
  /** The first place in the child's log that is its own. */
  start: Position
  /** The first place in the parent's log that the child has not inherited. */
  parentEnd: Position
}

export interface ChildChatsPort {
  /**
   * Creates a chat outside the chat list, with the parent's workspace, preset, permission and selected model.
   * The parent's queue, goal and to-do list stay with the parent, which is not disturbed.
   */
  create(spec: ChildSpec): Promise<Child>
  /** Ends its turn and its background jobs, and empties its queue. */
  stop(chat: string): Promise<void>
  /** Takes a stopped child out of memory, if that loses nothing. Loading it or sending it a message brings it back. */
  unload(chat: string): Promise<void>
  /** Puts a child into the chat list, and gives its id there: that of a copy, on a host that cannot unhide. */
  promote(chat: string, title: string): Promise<string>
  /** A model chosen in a chat for which `applies` holds changes that chat alone, never the user's default. */
  keepModelLocal(applies: (chat: string) => boolean): void
}
