/**
 * Our records under `devdesk/` in the DSH home: owner-only, one file a record, versioned and written atomically.
 * A file that is unreadable or from a newer release is reported and kept, never overwritten.
 */
import { access, constants, mkdir, readdir, readFile, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { unescape } from 'node:querystring'
import PQueue from 'p-queue'
import writeFileAtomic from 'write-file-atomic'
import * as z from 'zod'
import { codeOf, Failure, messageOf, type Localized } from '../failure.ts'
import { createTurns } from '../turns.ts'

export interface Format<T> {
  /** The folder under the store's root. */
  name: string
  version: number
  schema: z.ZodType<T>
}

/** Operations on one key run in the order of their calls. */
export interface Collection<T> {
  /** Undefined if there is no record, or if it is unreadable. */
  get(key: string): Promise<T | undefined>
  /** Rejects if the file there is from a newer release. An unreadable one is first renamed to `*.unreadable`. */
  put(key: string, value: T): Promise<void>
  delete(key: string): Promise<void>
  /** Every readable record. */
  all(): Promise<Map<string, T>>
}

export interface StoreProblem {
  file: string
  text: Localized
}

export interface Store {
  readonly root: string
  collection<T>(format: Format<T>): Collection<T>
  /** Makes an owner-only folder for data that is not JSON, and gives its path. */
  folder(...segments: string[]): Promise<string>
}

type Loaded<T> = { state: 'ok'; value: T } | { state: 'absent' | 'unreadable' } | { state: 'newer'; text: Localized }

const SUFFIX = '.json'
const OPEN_AT_ONCE = 64
/** A key too long for a file name has no record. */
const ABSENT = new Set<unknown>(['ENOENT', 'ENAMETOOLONG'])
/** These say nothing about the file, which must not be taken for a damaged one and replaced. */
const PASSING = new Set<unknown>(['EMFILE', 'ENFILE', 'ENOMEM'])
const utf8 = new TextDecoder('utf-8', { fatal: true })
const envelope = z.object({ version: z.int().positive(), data: z.unknown() })

/** A key as one path segment that is the same on case-insensitive disks. `decodeURIComponent` reverses it. */
export function fileNameOf(key: string): string {
  return key.replace(/[^a-z0-9_-]/gu, (char) => Buffer.from(char).toString('hex').replace(/../g, '%$&'))
}

/** Replaces a file whole or not at all, readable by its owner alone. */
export function writePrivate(file: string, content: string | Buffer): Promise<void> {
  return writeFileAtomic(file, content, { mode: 0o600 })
}

export function createStore(root: string, report: (problem: StoreProblem) => void): Store {
  const inTurn = createTurns()

  const folder = async (...segments: string[]): Promise<string> => {
    const path = join(root, ...segments)
    await mkdir(path, { recursive: true, mode: 0o700 }).catch(async (error: unknown) => {
      // A recursive mkdir reports a read-only disk as ENOENT.
      if (codeOf(error) === 'ENOENT') await access(root, constants.W_OK)
      throw error
    })
    return path
  }

  async function load<T>(format: Format<T>, file: string): Promise<Loaded<T>> {
    try {
      const { version, data } = envelope.parse(JSON.parse(utf8.decode(await readFile(file))))
      if (version > format.version) {
        const text = {
          en: `${file} is from a newer dsh-devdesk and is left as it is. Upgrade to use it.`,
          zh: `${file} 来自更新版本的 dsh-devdesk，已原样保留。请升级后使用。`,
        }
        report({ file, text })
        return { state: 'newer', text }
      }
      return { state: 'ok', value: format.schema.parse(data) }
    } catch (error) {
      if (ABSENT.has(codeOf(error))) return { state: 'absent' }
      if (PASSING.has(codeOf(error))) throw error
      const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
      report({
        file,
        text: { en: `${file} is unreadable and was kept: ${cause}`, zh: `${file} 无法读取，已保留：${cause}` },
      })
      return { state: 'unreadable' }
    }
  }

  function collection<T>(format: Format<T>): Collection<T> {
    const fileOf = (key: string): string => join(root, format.name, fileNameOf(key) + SUFFIX)
    const replace = (key: string, change: (file: string) => Promise<void>): Promise<void> => {
      const file = fileOf(key)
      return inTurn(file, async () => {
        const old = await load(format, file)
        if (old.state === 'newer') throw new Failure(409, 'newer-record', old.text)
        if (old.state === 'unreadable') await rename(file, `${file}.${Date.now()}.unreadable`)
        await change(file)
      })
    }
    const get = async (key: string): Promise<T | undefined> => {
      const file = fileOf(key)
      const loaded = await inTurn(file, () => load(format, file))
      return loaded.state === 'ok' ? loaded.value : undefined
    }
    return {
      get,
      put(key, value) {
        const content = JSON.stringify({ version: format.version, data: value })
        return replace(key, async (file) => {
          await folder(format.name)
          await writePrivate(file, content)
        })
      },
      delete: (key) => replace(key, (file) => rm(file, { force: true })),
      async all() {
        const names = await readdir(join(root, format.name)).catch((error: unknown) => {
          if (codeOf(error) === 'ENOENT') return []
          throw error
        })
        // A name that is not one of ours, such as that of a copy, gives a key with no record.
        const keys = names
          .filter((name) => name.endsWith(SUFFIX))
          .map((name) => unescape(name.slice(0, -SUFFIX.length)))
        const records = await new PQueue({ concurrency: OPEN_AT_ONCE }).addAll(
          keys.map((key) => async () => [key, await get(key)] as const),
        )
        return new Map(records.flatMap(([key, value]) => (value === undefined ? [] : [[key, value] as const])))
      },
    }
  }

  return { root, collection, folder }
}
