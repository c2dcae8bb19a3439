/** Tabs that the user has asked for and the host does not list yet. */
import { atom } from 'nanostores'
import { select, wantsFocus } from './state.ts'

export interface Draft {
  chat: string
  id: string
  /** The tab that it splits. */
  beside?: string
}

export const drafts = atom<readonly Draft[]>([])

/** The new tab's pane measures itself and then starts the shell, which so has the right size from its first byte. */
export function draftTab(chat: string, beside?: string): string {
  const id = crypto.randomUUID()
  drafts.set([...drafts.get(), { chat, id, beside }])
  return id
}

export function addTab(chat: string, beside?: string): void {
  focusTab(chat, draftTab(chat, beside))
}

export function dropDrafts(gone: (draft: Draft) => boolean): void {
  if (drafts.get().some(gone)) drafts.set(drafts.get().filter((draft) => !gone(draft)))
}

export function focusTab(chat: string, id: string): void {
  select(chat, id)
  wantsFocus.set(true)
}
