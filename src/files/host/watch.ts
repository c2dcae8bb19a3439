/** Tells when any of a set of files may have changed. It watches their folders, since editors replace files. */
import { watch, type FSWatcher } from 'node:fs'
import { basename, dirname } from 'node:path'
import { codeOf } from '../../platform/failure.ts'

const SETTLE_MS = 100
/** The system's watches are few, and shared with the user's editor. */
const MAX_FOLDERS = 1000

export class FileWatch {
  readonly #changed: () => void
  readonly #watchers = new Map<string, FSWatcher>()
  /** The entries that matter in each folder: a file, or the first missing folder on the way to one. */
  #names = new Map<string, Set<string>>()
  #paths: string[] = []
  #timer: NodeJS.Timeout | undefined
  #closed = false

  constructor(changed: () => void) {
    this.#changed = changed
  }

  set(paths: Iterable<string>): void {
    if (this.#closed) return
    this.#paths = [...paths]
    this.#names = new Map()
    for (const path of this.#paths) this.#follow(path)
    for (const folder of this.#watchers.keys()) if (!this.#names.has(folder)) this.#drop(folder)
  }

  close(): void {
    this.set([])
    this.#closed = true
    clearTimeout(this.#timer)
  }

  #follow(path: string): void {
    const folder = dirname(path)
    if (folder === path) return
    if (!this.#watchers.has(folder)) {
      if (this.#watchers.size >= MAX_FOLDERS) return
      try {
        const watcher = watch(folder, { persistent: false }, (_, name) => this.#heard(folder, name))
        this.#watchers.set(
          folder,
          watcher.on('error', () => this.#heard(folder, null)),
        )
      } catch (error) {
        if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') this.#follow(folder)
        return
      }
    }
    this.#names.set(folder, (this.#names.get(folder) ?? new Set<string>()).add(basename(path)))
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close()
    this.#watchers.delete(folder)
  }

  #heard(folder: string, name: string | null): void {
    // A folder that is moved or deleted reports its own name, and its watch is of no more use.
    if (name === null || name === basename(folder)) this.#drop(folder)
    else if (!this.#names.get(folder)?.has(name)) return
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      this.set(this.#paths)
      this.#changed()
    }, SETTLE_MS)
  }
}
