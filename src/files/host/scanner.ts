/**
 * Knows the last seen state of one folder: git's index, plus each file that differs from it or that a tool wrote.
 * Without git it knows only the latter. Its methods must not overlap.
 */
import type { Stats } from 'node:fs'
import { basename } from 'node:path'
import { Failure } from '../../platform/failure.ts'
import { inBatches } from '../../platform/host/batches.ts'
import { ABSENT, CLOCK_TICK_MS, isKept, look, MAX_KEPT_BYTES, read, same } from './contents.ts'
import type { Contents, State, Version } from './contents.ts'
import { signatureOf } from './inspect.ts'
import type { Tree } from './tree.ts'

const MAX_DIFFERING = 50_000
/** A shell waits for the baseline, which copies uncommitted files. Past these, it only notes what they look like. */
const BASELINE_FILES = 10_000
const BASELINE_BYTES = 256 * 2 ** 20
/** Git's index holds the low 32 bits of an inode's number. */
const INODES = 2 ** 32

export interface Transition {
  path: string
  before: Version
  now: State
  /** When it happened, where the disk says. */
  at?: number
}

function bounded(paths: string[]): string[] {
  if (paths.length <= MAX_DIFFERING) return paths
  throw new Failure(413, 'too-many-files', {
    en: `Over ${MAX_DIFFERING} files are neither committed nor ignored. Add generated folders to .gitignore.`,
    zh: `超过 ${MAX_DIFFERING} 个文件既未提交也未被忽略。请把生成的目录加入 .gitignore。`,
  })
}

/** Changes when the ignore rules do. */
async function rulesAmong(listed: string[]): Promise<string> {
  const files = listed.filter((path) => basename(path) === '.gitignore')
  const stats = await Promise.all(files.map((path) => look(path).catch(() => undefined)))
  return stats.map((each) => (each ? signatureOf(each) : ABSENT.signature)).join()
}

function madeSince({ birthtimeMs, ctimeMs }: Stats, time: number): boolean {
  return Math.min(birthtimeMs || Infinity, ctimeMs) >= time - CLOCK_TICK_MS
}

/** A file that was there, with content that we never saw. */
const unknownBefore = ({ mode }: Stats): State => ({ version: { id: '~ignored', mode }, signature: '' })

export class Scanner {
  readonly known = new Map<string, State>()
  readonly #contents: Contents
  readonly #isStaging: (path: string) => boolean
  #tree: Tree | undefined
  #startedAt = 0
  #scannedAt = 0
  /** Of the files that were there at the baseline and can be put back. */
  readonly #inodes = new Set<number>()
  #rules = ''

  /** File tools do not wait for a baseline or a scan, so either can meet the files that `isStaging` names. */
  constructor(contents: Contents, isStaging: (path: string) => boolean) {
    this.#isStaging = isStaging
    this.#contents = contents
  }

  /** Takes the disk as it is, without reporting anything. `also` are files to follow even if git ignores them. */
  async baseline(tree: Tree | undefined, also: Map<string, State>): Promise<void> {
    const previous = new Map([...also, ...this.known])
    this.known.clear()
    this.#tree = undefined
    this.#inodes.clear()
    this.#startedAt = this.#scannedAt = Date.now()
    const listed = this.#candidates(await tree?.reset())
    this.#rules = await rulesAmong(listed)
    const paths = new Set([...also.keys(), ...listed])
    let [files, bytes] = [BASELINE_FILES, BASELINE_BYTES]
    await this.#each(paths, async (path, stats) => {
      const last = previous.get(path)
      if (stats && last?.signature === signatureOf(stats)) return this.#follow(path, last, stats.ino)
      const fits = stats && stats.size <= Math.min(bytes, MAX_KEPT_BYTES) && files-- > 0
      if (fits) bytes -= stats.size
      this.#follow(path, await this.#contents.keep(await read(path, stats, fits ? MAX_KEPT_BYTES : -1)), stats?.ino)
    })
    this.#tree = tree
  }

  /** Adds to `known` each file that has left the index's state, as it was before it did. */
  async discover(busy: (path: string) => boolean): Promise<void> {
    const [since, rules] = [this.#scannedAt, this.#rules]
    this.#scannedAt = Date.now()
    const listed = this.#candidates(await this.#tree?.differing())
    this.#rules = await rulesAmong(listed)
    const fresh = listed.filter((path) => !this.known.has(path))
    await this.#tree?.originals(fresh, async (path, reading, inode) => {
      this.#follow(path, await this.#contents.keep(reading), inode)
    })
    const untracked = fresh.filter((path) => !this.known.has(path))
    // A file that stopped being ignored, or was moved here from where nothing follows it, is not new.
    // A revert must not delete it.
    await (rules === this.#rules ? this.#addUntracked(untracked, busy) : this.#addUnderNewRules(untracked, busy, since))
  }

  /** Compares each known file with the disk. A file that is `busy` is left for the tool that writes it to report. */
  async compare(busy: (path: string) => boolean): Promise<Transition[]> {
    const found: Transition[] = []
    await this.#each([...this.known.keys()], async (path, stats) => {
      const last = this.known.get(path)!
      if (last.signature === (stats ? signatureOf(stats) : ABSENT.signature)) return
      const now = await this.#contents.keep(await read(path, stats))
      if (busy(path)) return
      this.known.set(path, now)
      if (!same(last.version, now.version)) found.push({ path, before: last.version, now, at: stats?.ctimeMs })
    })
    return found
  }

  async #addUntracked(paths: string[], busy: (path: string) => boolean): Promise<void> {
    let kept: Set<string | undefined> | undefined
    /** Git records no inode on Windows, where only the content tells. */
    const wasFollowed = async (path: string, stats: Stats): Promise<boolean> => {
      if (this.#inodes.has(stats.ino % INODES)) return true
      kept ??= new Set(this.known.values().map(({ version }) => version?.id))
      const { version } = await this.#contents.keep(await read(path, stats))
      return isKept(version) && kept.has(version?.id)
    }
    await this.#each(paths, async (path, stats) => {
      if (!stats || madeSince(stats, this.#startedAt) || (await wasFollowed(path, stats))) this.known.set(path, ABSENT)
      else if (!busy(path)) this.known.set(path, unknownBefore(stats))
    })
  }

  /** A tool's write looks new in any case, which says nothing here, so a `busy` file is left to its tool. */
  async #addUnderNewRules(paths: string[], busy: (path: string) => boolean, since: number): Promise<void> {
    await this.#each(paths, async (path, stats) => {
      if (busy(path)) return
      if (!stats || madeSince(stats, since)) this.known.set(path, ABSENT)
      else if (stats.ctimeMs < since) this.known.set(path, await this.#contents.keep(await read(path, stats)))
      else this.known.set(path, unknownBefore(stats))
    })
  }

  #follow(path: string, state: State, inode = 0): void {
    this.known.set(path, state)
    if (inode && isKept(state.version)) this.#inodes.add(inode % INODES)
  }

  #candidates(listed: string[] = []): string[] {
    return bounded(listed).filter((path) => !this.#isStaging(path))
  }

  /** A file that cannot be looked at keeps its last state. */
  async #each(paths: Iterable<string>, visit: (path: string, stats: Stats | undefined) => Promise<void>) {
    await inBatches(paths, (path) =>
      look(path).then(
        (stats) => visit(path, stats),
        () => {},
      ),
    )
  }
}
