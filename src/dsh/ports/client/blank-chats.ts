/** The blank chat that the page opens for "New Session". Hosts that can move a chat need none of this, and do nothing. */

/** One of `blanks`, a new chat, or whatever the page would do by itself. */
export type BlankChoice = { reuse: string } | 'new' | 'stock'

export interface BlankChatsPort {
  /** Asked each time the page needs a blank chat in a project. `blanks` are those listed under it. */
  choose(pick: (project: string, blanks: string[]) => Promise<BlankChoice>): void
  /** Opens the blank chat that `pick` gives now in place of `chat`, with its draft and attachments, after `prepare`. */
  replace(chat: string, prepare: (next: string) => Promise<void>): Promise<void>
  /** Opens a chat that the host has just started. */
  open(chat: string): Promise<void>
}
