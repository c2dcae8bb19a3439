/** Keeps the exact bytes of file versions, by hash, for diffs and reverts. */
import { randomUUID } from 'node:crypto'
import type { Stats } from 'node:fs'
import { lstat, readdir, readFile, readlink, rename, rm, stat, utimes, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { codeOf } from '../../platform/failure.ts'
import { inBatches } from '../../platform/host/batches.ts'
import { signatureOf, withRegular } from './inspect.ts'

export const MAX_KEPT_BYTES = 32 * 2 ** 20
export const LINK_MODE = 0o120000
/** A second write within one tick of the file system's clock leaves the same signature. */
export const CLOCK_TICK_MS = 20
/** A running turn may hold a version that no list names yet. */
const GRACE_MS = 60 * 60 * 1000

/** A file's content and mode at one moment; null where there was no file. An id that starts with `~` has no copy. */
export type Version = { id: string; mode: number } | null

/** A version, and the signature under which the disk need not be read again. */
export interface State {
  version: Version
  signature: string
}

/** A file in memory and not yet kept. It has no bytes if it is too large or unreadable. */
export type Reading = { bytes?: Buffer; mode: number; signature: string; identity: string } | null

export const ABSENT: State = { version: null, signature: 'absent' }

export function isKept(version: Version): boolean {
  return !version?.id.startsWith('~')
}

/** Like git, this minds only the kind of file and whether its owner may run it. */
export function same(a: Version, b: Version): boolean {
  return a && b ? a.id === b.id && ((a.mode ^ b.mode) & 0o170100) === 0 : a === b
}

/** Undefined unless a file or a link is there. */
export async function look(path: string): Promise<Stats | undefined> {
  try {
    const stats = await lstat(path)
    return stats.isFile() || stats.isSymbolicLink() ? stats : undefined
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined
    throw error
  }
}

export async function read(path: string, stats: Stats | undefined, limit = MAX_KEPT_BYTES): Promise<Reading> {
  if (!stats) return null
  const link = stats.isSymbolicLink()
  const base = { mode: link ? LINK_MODE : stats.mode, signature: signatureOf(stats), identity: signatureOf(stats) }
  if (stats.size > limit) return base
  try {
    const bytes = await (link ? readlink(path, 'buffer') : withRegular(path, (handle) => handle.readFile()))
    return { ...base, bytes, signature: Date.now() - stats.ctimeMs < CLOCK_TICK_MS ? '' : base.signature }
  } catch {
    return base
  }
}

async function idOf(bytes: Buffer): Promise<string> {
  return Buffer.from(await crypto.subtle.digest('SHA-256', bytes as Buffer<ArrayBuffer>)).toString('hex', 0, 16)
}

export class Contents {
  /** Bytes written since the last sweep. */
  written = 0
  readonly #folder: string

  constructor(folder: string) {
    this.#folder = folder
  }

  pathOf(id: string): string {
    return join(this.#folder, id)
  }

  async keep(reading: Reading): Promise<State> {
    if (!reading) return ABSENT
    const { bytes, mode, signature, identity } = reading
    if (!bytes) return { version: { id: `~${identity}`, mode }, signature }
    const id = await idOf(bytes)
    const [path, now] = [this.pathOf(id), new Date()]
    const held = await utimes(path, now, now).then(
      () => stat(path),
      () => undefined,
    )
    // A power cut can leave a copy short, and a revert relies on it as the way back.
    if (held?.size !== bytes.length) {
      const temporary = this.pathOf(randomUUID())
      try {
        await writeFile(temporary, bytes, { mode: 0o600 })
        await rename(temporary, path)
      } catch (error) {
        await rm(temporary, { force: true })
        throw error
      }
      this.written += bytes.length
    }
    return { version: { id, mode }, signature }
  }

  /** The file as it is now. `last` comes back untouched if the disk has not changed since. */
  async capture(path: string, last?: State): Promise<State> {
    const stats = await look(path)
    return last?.signature === (stats ? signatureOf(stats) : ABSENT.signature)
      ? last
      : this.keep(await read(path, stats))
  }

  /** Undefined if the copy was never made, has been swept or is damaged. */
  async bytes(version: NonNullable<Version>): Promise<Buffer | undefined> {
    const bytes = await readFile(this.pathOf(version.id)).catch(() => undefined)
    return bytes && (await idOf(bytes)) === version.id ? bytes : undefined
  }

  /** Brings the folder under `limit` bytes: first by copies that no list names, then by the least recently used. */
  async sweep(limit: number, named: () => Promise<Set<string>>): Promise<void> {
    this.written = 0
    const found = await inBatches(await readdir(this.#folder), async (id) => {
      const stats = await stat(this.pathOf(id)).catch(() => undefined)
      return stats ? [{ id, size: stats.size, used: stats.mtimeMs }] : []
    })
    const copies = found.flat()
    let total = copies.reduce((sum, { size }) => sum + size, 0)
    if (total <= limit) return
    const needed = await named()
    const rank = ({ id, used }: (typeof copies)[number]): number =>
      needed.has(id) ? 2 : Date.now() - used < GRACE_MS ? 1 : 0
    for (const copy of copies.sort((a, b) => rank(a) - rank(b) || a.used - b.used)) {
      if (total <= limit && rank(copy) > 0) break
      await rm(this.pathOf(copy.id), { force: true })
      total -= copy.size
    }
  }
}
