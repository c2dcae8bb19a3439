/** What outlives the host: each chat's list of tabs, and each tab's history. */
import { readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import * as z from 'zod'
import type { Collection, Store } from '../../platform/host/store.ts'
import { MAX_SIZE } from '../limits.ts'

const savedTab = z.object({
  id: z.uuid(),
  group: z.string(),
  number: z.int(),
  name: z.string().optional(),
  shell: z.string(),
  cwd: z.string(),
})
const history = z.object({
  cols: z.int().min(2).max(MAX_SIZE.cols),
  rows: z.int().min(2).max(MAX_SIZE.rows),
  /** Text and escape sequences that draw it on an empty screen of that size. */
  screen: z.string(),
})

export type SavedTab = z.infer<typeof savedTab>
export type History = z.infer<typeof history>

export interface Archive {
  tabs: Collection<SavedTab[]>
  histories: Collection<History>
  /** Drops the histories that were written longest ago, down to a total size. */
  prune: (maxBytes?: number) => Promise<void>
}

const HISTORIES = 'terminal-history'
const MAX_HISTORY_BYTES = 512 * 1024 * 1024

export function openArchive(store: Store): Archive {
  return {
    tabs: store.collection({ name: 'terminal-tabs', version: 1, schema: z.array(savedTab) }),
    histories: store.collection({ name: HISTORIES, version: 1, schema: history }),
    async prune(maxBytes = MAX_HISTORY_BYTES) {
      const folder = await store.folder(HISTORIES)
      const paths = (await readdir(folder)).filter((name) => name.endsWith('.json')).map((name) => join(folder, name))
      const files = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path).catch(() => {}) })))
      let total = 0
      for (const { path, stats } of files.sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0))) {
        total += stats?.size ?? 0
        if (total > maxBytes) await rm(path, { force: true })
      }
    },
  }
}
