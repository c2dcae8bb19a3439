/** Stores each chat's snapshots: one record that lists them, and a file of opaque bytes for each. */
import { randomUUID } from 'node:crypto'
import { copyFile, link, readdir, readFile, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import PQueue from 'p-queue'
import * as z from 'zod'
import { fileNameOf, writePrivate, type Store } from '../../platform/host/store.ts'
import { MB, type ReplSettings } from '../settings.ts'

/** How many turns back a fork can get its variables from. */
export const TURNS_KEPT = 20
const BYTES_FOLDER = 'repl-snapshots'
/** A file without a record is left alone this long, since another DSH on the same home may be about to list it. */
const ORPHAN_MS = 3_600_000

const entry = z.object({
  id: z.uuid(),
  /** It holds every cell before this place in the chat's log. */
  position: z.int().nonnegative(),
  /** The position of its turn's first snapshot. A later snapshot of the same turn replaces it. */
  turn: z.int().nonnegative(),
  /** `copy` came from another chat. `reset` marks that the user cleared the variables, and has no file. */
  origin: z.enum(['own', 'copy', 'reset']),
  bytes: z.int().nonnegative(),
  savedAt: z.number(),
  lost: z.array(z.object({ name: z.string(), reason: z.string() })),
  /** The descriptions of the other chat's cells that a copy does not include. */
  behind: z.array(z.string()).optional(),
})
export type Entry = z.infer<typeof entry>

export interface Snapshots {
  /** Oldest first. */
  list(chat: string): Promise<Entry[]>
  read(chat: string, entry: Entry): Promise<Uint8Array>
  add(chat: string, entry: Pick<Entry, 'position' | 'turn' | 'origin' | 'lost'>, bytes?: Uint8Array): Promise<void>
  /** Gives `to` the newest snapshot of `from` that is not past `upTo`. False if there is none. */
  copy(
    from: string,
    upTo: number,
    to: string,
    place: (source: Entry) => Pick<Entry, 'position' | 'behind'>,
  ): Promise<boolean>
}

const sizeOf = (entries: readonly Entry[]): number => entries.reduce((sum, { bytes }) => sum + bytes, 0)

export function createSnapshots(
  store: Store,
  settings: () => ReplSettings,
  report: (error: unknown) => void,
): Snapshots {
  const records = store.collection({ name: 'repl', version: 1, schema: z.array(entry) })
  const folderOf = (chat: string): string => join(store.root, BYTES_FOLDER, fileNameOf(chat))
  const fileOf = (chat: string, { id }: Entry): string => join(folderOf(chat), id)
  const list = async (chat: string): Promise<Entry[]> => (await records.get(chat)) ?? []
  /** Changes of records take turns, so that no file is dropped while it is being copied. */
  const changes = new PQueue({ concurrency: 1 })
  let bytesSinceSweep = Infinity

  async function keepOnly(chat: string, kept: Entry[], old: Entry[]): Promise<void> {
    await (kept.length > 0 ? records.put(chat, kept) : records.delete(chat))
    for (const dropped of old) if (!kept.includes(dropped)) await rm(fileOf(chat, dropped), { force: true })
  }

  async function append(chat: string, added: Entry): Promise<void> {
    const old = await list(chat)
    const kept = [...old.filter(({ turn, position }) => turn !== added.turn && position < added.position), added]
    while (kept.length > TURNS_KEPT || (kept.length > 1 && sizeOf(kept) > 2 * settings().snapshotMb * MB)) kept.shift()
    await keepOnly(chat, kept, old)
    bytesSinceSweep += added.bytes
    if (bytesSinceSweep < (settings().storageMb * MB) / 8) return
    bytesSinceSweep = 0
    changes.add(() => sweep(chat)).catch(report)
  }

  /** Keeps all chats within the disk limit, and clears up what a crash left between a file and its record. */
  async function sweep(current: string): Promise<void> {
    const all = await records.all()
    const byAge = [...all].sort(([, a], [, b]) => (a.at(-1)?.savedAt ?? 0) - (b.at(-1)?.savedAt ?? 0))
    let excess = sizeOf([...all.values()].flat()) - settings().storageMb * MB
    for (const keep of [1, 0]) {
      for (const [chat, entries] of byAge) {
        if (excess <= 0 || entries.length <= keep || (keep === 0 && chat === current)) continue
        const dropped = entries.splice(0, entries.length - keep)
        excess -= sizeOf(dropped)
        await keepOnly(chat, entries, dropped)
      }
    }
    for (const [chat, entries] of byAge) {
      const names = await readdir(folderOf(chat)).catch(() => [])
      for (const name of names.filter((name) => !entries.some(({ id }) => id === name))) {
        const file = join(folderOf(chat), name)
        const changedAt = (await stat(file).catch(() => undefined))?.ctimeMs ?? Infinity
        if (changedAt < Date.now() - ORPHAN_MS) await rm(file, { force: true })
      }
    }
  }

  return {
    list,
    read: (chat, entry) => readFile(fileOf(chat, entry)),
    async add(chat, fields, bytes) {
      const added = { ...fields, id: randomUUID(), bytes: bytes?.length ?? 0, savedAt: Date.now() }
      try {
        if (bytes) {
          await store.folder(BYTES_FOLDER, fileNameOf(chat))
          await writePrivate(fileOf(chat, added), Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))
        }
        await changes.add(() => append(chat, added))
      } catch (error) {
        if (!(await list(chat)).some(({ id }) => id === added.id)) await rm(fileOf(chat, added), { force: true })
        throw error
      }
    },
    copy: (from, upTo, to, place) =>
      changes.add(async () => {
        const source = (await list(from)).findLast(({ position }) => position <= upTo)
        if (!source) return false
        const { position, behind } = place(source)
        const origin = source.origin === 'reset' ? 'reset' : 'copy'
        const added: Entry = {
          ...source,
          id: randomUUID(),
          origin,
          position,
          turn: position,
          behind,
          savedAt: Date.now(),
        }
        if (origin === 'copy') {
          await store.folder(BYTES_FOLDER, fileNameOf(to))
          // A snapshot's file never changes, so chats can share it where the disk has hard links.
          const files = [fileOf(from, source), fileOf(to, added)] as const
          await link(...files).catch(() => copyFile(...files))
        }
        await append(to, added)
        return true
      }),
  }
}
