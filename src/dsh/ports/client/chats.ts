import type { Observable } from '../observable.ts'

export interface ChatSummary {
  id: string
  title?: string
  /** No message has been sent in it. */
  blank: boolean
  running: boolean
  /** It waits for an approval or an answer from the user. */
  waiting: boolean
}

export interface ChatsPort {
  /** The chat in the main view. */
  current: Observable<string | undefined>
  /** Every chat that the page knows, hidden ones too. A summary keeps its identity until it changes. */
  summaries: Observable<ReadonlyMap<string, ChatSummary>>
  /** Shows a chat in the main view. */
  open(id: string): void
  /** Adds a paragraph to a chat's draft, keeping what is there. The main view's composer also takes the focus. */
  addToDraft(id: string, text: string): void
}
