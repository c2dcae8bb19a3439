import type { FolderUser } from '../../platform/host/desks.ts'
import type { Store } from '../../platform/host/store.ts'
import type { Settings } from '../settings.ts'
import type { Trees } from './trees.ts'

/** What every part of the feature works with. */
export interface Context {
  trees: Trees
  store: Store
  /** The DSH home folder. */
  home: string
  /** Aborts when the feature stops. */
  closing: AbortSignal
  settings(): Settings
  /** Running chats, terminals and the like at or below a folder. */
  busyIn(folder: string): Promise<FolderUser[]>
  /** Resolves when the chat is on disk, or cannot be put there. */
  saveChat(chat: string | null): Promise<void>
  /** Runs work that may fail without harm. Stopping the feature waits for it. */
  background(job: Promise<unknown>): void
}
