/** What the chats port of the page does in the same way on both generations. */
import type { ChatSummary } from '../../ports/client/chats.ts'
import { service, type Cordis } from '../cordis.ts'

/** DSH's own kind of observable. */
export interface Source<Value> {
  getSnapshot(): Value
  subscribe(listener: () => void): () => void
}

export interface Row {
  id: string
  title?: string
  blank: boolean
  running: boolean
}

export interface Input {
  state: Source<{ draft: string }>
  setDraft(text: string): void
  /** Only on 0.2. */
  focus(): void
}

/** The next map of summaries, in which those that have not changed keep their identity. */
export function summarize<R extends Row>(
  rows: Record<string, R>,
  isWaiting: (row: R) => unknown,
  last: ReadonlyMap<string, ChatSummary>,
): Map<string, ChatSummary> {
  return new Map(
    Object.values(rows).map((row) => {
      const { id, title, blank, running } = row
      const next = { id, title, blank, running, waiting: !!isWaiting(row) }
      const old = last.get(id)
      return [id, old && JSON.stringify(old) === JSON.stringify(next) ? old : next]
    }),
  )
}

/** Needs `sessions.scope` and `conversation.input.for`. */
export function inputOf(ctx: Cordis, chat: string): Input {
  const scope = service<{ scope(id: string): unknown }>(ctx, 'sessions').scope(chat)
  return service<{ input: { for(scope: unknown): Input } }>(ctx, 'conversation').input.for(scope)
}

export function appendToDraft(input: Input, text: string): void {
  const { draft } = input.state.getSnapshot()
  input.setDraft(draft.trim() ? `${draft.trimEnd()}\n\n${text}` : text)
}
