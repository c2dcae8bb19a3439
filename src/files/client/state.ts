/** What each chat's Files tab shows. It is remembered in this browser. */
import { useObservable } from '../../platform/client/page.ts'
import { remembered, setEntry } from '../../platform/client/remembered.ts'
import { connect } from '../../platform/client/remote.ts'
import type { filesApi } from '../protocol.ts'

export const remote = connect<typeof filesApi>('files')

export type Mode = 'preview' | 'source' | 'diff'

/** Counted from 1. */
export interface Place {
  line: number
  column?: number
}

export interface View {
  /** The open file, by its absolute path. */
  path?: string
  mode?: Mode
  /** Where to go in it. Cleared on arrival. */
  place?: Place
  /** The turn that the list is narrowed to. */
  turn?: number
}

const NOTHING: View = {}
const views = remembered<Record<string, View>>('files-views', {})

export function useView(chat: string): View {
  return useObservable(views, (all) => all[chat] ?? NOTHING)
}

export function updateView(chat: string, change: View): void {
  setEntry(views, chat, { ...views.get()[chat], ...change })
}
