/** What outlives the host: each chat's list of tabs, and each tab's history. */
import { readdir, readFile, rename, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import * as z from 'zod'
import { codeOf, messageOf } from '../../platform/failure.ts'
import { writePrivate, type Collection, type Store } from '../../platform/host/store.ts'
import { size, type Size } from '../protocol.ts'
import { copyOf, giveBack } from './spares.ts'

const savedTab = z.object({
  id: z.uuid(),
  group: z.string(),
  number: z.int(),
  name: z.string().optional(),
  shell: z.string(),
  task: z.literal(true).optional(),
  cwd: z.string(),
})

export type SavedTab = z.infer<typeof savedTab>

export interface History extends Size {
  /** Text and escape sequences that draw it on an empty screen of that size. */
  screen: Buffer
}

/** By tab id. The caller runs one operation on a tab at a time. */
export type Histories = Omit<Collection<History>, 'all'>

export interface Archive {
  tabs: Collection<SavedTab[]>
  histories: Histories
  /** Drops the histories that were written longest ago, down to a total size. */
  prune: (maxBytes?: number) => Promise<void>
}

const HISTORIES = 'terminal-history'
/** The format's version is in the name, so a file from a newer release is never touched. */
const SUFFIX = '.v1'
const MAX_HISTORY_BYTES = 512 * 1024 * 1024

/** A line of JSON with the size, then the bytes: a busy tab saves a megabyte every few seconds, too much for JSON. */
function openHistories(store: Store, report: (error: unknown) => void): Histories {
  const fileOf = (id: string): string => join(store.root, HISTORIES, id + SUFFIX)
  return {
    async get(id) {
      const file = fileOf(id)
      // A read that fails, as when the host is out of handles, says nothing against the file.
      const bytes = await readFile(file).catch((error: unknown) => {
        if (codeOf(error) !== 'ENOENT') throw error
      })
      if (!bytes) return undefined
      try {
        const end = bytes.indexOf('\n')
        return { ...size.parse(JSON.parse(bytes.toString('utf8', 0, end))), screen: bytes.subarray(end + 1) }
      } catch (error) {
        const kept = `${file}.${Date.now()}.unreadable`
        await rename(file, kept)
        report(`${file} is unreadable and was kept as ${kept}: ${messageOf(error)}`)
        return undefined
      }
    },
    async put(id, { screen, ...header }) {
      await store.folder(HISTORIES)
      const bytes = copyOf(Buffer.from(`${JSON.stringify(header)}\n`), screen)
      await writePrivate(fileOf(id), bytes)
      giveBack(bytes)
    },
    async delete(id) {
      // A crash in the middle of a save leaves a temporary file with the same beginning.
      const folder = await store.folder(HISTORIES)
      const names = (await readdir(folder)).filter((name) => name.startsWith(id + SUFFIX))
      await Promise.all(names.map((name) => rm(join(folder, name), { force: true })))
    },
  }
}

export function openArchive(store: Store, report: (error: unknown) => void): Archive {
  return {
    tabs: store.collection({ name: 'terminal-tabs', version: 1, schema: z.array(savedTab) }),
    histories: openHistories(store, report),
    async prune(maxBytes = MAX_HISTORY_BYTES) {
      const folder = await store.folder(HISTORIES)
      const paths = (await readdir(folder)).filter((name) => name.endsWith(SUFFIX)).map((name) => join(folder, name))
      const files = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path).catch(() => {}) })))
      let total = 0
      for (const { path, stats } of files.sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0))) {
        total += stats?.size ?? 0
        if (total > maxBytes) await rm(path, { force: true })
      }
    },
  }
}
