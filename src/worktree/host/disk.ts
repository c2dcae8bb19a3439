/** File operations on a checkout. None of them follows a link. */
import { constants, type Stats } from 'node:fs'
import { chmod, copyFile, cp, lstat, mkdir, mkdtemp, readdir, rename, rm, utimes, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { codeOf } from '../../platform/failure.ts'
import { inBatches } from '../../platform/host/batches.ts'
import { isRunning } from '../../platform/host/owner.ts'
import { pathInside } from '../../platform/host/safe-write.ts'

const SCRATCH = /^\.scratch-(\d+)-/

function orAbsent<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return fallback
    throw error
  }
}

export const statOf = (path: string): Promise<Stats | undefined> => lstat(path).catch(orAbsent(undefined))
export const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(orAbsent([]))

/** Also deletes folders that were made read-only, as Go does with its modules. */
export async function erase(path: string): Promise<void> {
  const attempt = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 })
  await attempt().catch(async (error: unknown) => {
    if (codeOf(error) !== 'EACCES') throw error
    for await (const [entry, stats] of walk(path)) if (stats.isDirectory()) await chmod(entry, stats.mode | 0o700)
    await attempt()
  })
}

/** Sets one of git's one-line files. It is replaced whole, where writing to it would follow a link. */
export async function point(file: string, line: string): Promise<void> {
  const next = `${file}.next`
  await erase(next)
  await writeFile(next, `${line}\n`, { flag: 'wx' })
  await rename(next, file)
}

/** `path` and everything below it. */
export async function* walk(path: string, known?: Stats): AsyncGenerator<[path: string, stats: Stats]> {
  const stats = known ?? (await statOf(path))
  if (!stats) return
  yield [path, stats]
  if (!stats.isDirectory()) return
  const children = (await namesIn(path)).map((name) => join(path, name))
  const found = await Promise.all(children.map(statOf))
  for (const [at, child] of children.entries()) if (found[at]) yield* walk(child, found[at])
}

export async function diskUse(folder: string, signal: AbortSignal): Promise<number> {
  let bytes = 0
  for await (const [, stats] of walk(folder)) {
    signal.throwIfAborted()
    bytes += stats.blocks * 512
  }
  return bytes
}

/** Whether anything at or below `path` changed after `time`. A nested `git status` does not count. */
export async function touchedSince(path: string, time: number): Promise<boolean> {
  for await (const [entry, stats] of walk(path))
    if (Math.floor(stats.ctimeMs) > time && !/[\\/]\.git([\\/]index)?$/.test(entry)) return true
  return false
}

/** Makes each of `paths` in `to` what it is in `from`, byte for byte, with its mode. One that `from` lacks is deleted. */
export async function mirror(from: string, to: string, paths: Iterable<string>): Promise<void> {
  const all = new Set(paths)
  // A folder is copied whole, with the paths below it.
  const tops = [...all].filter((path) => ![...path.matchAll(/\//g)].some(({ index }) => all.has(path.slice(0, index))))
  // Deletions come first, since a file may have given way to a folder of the same name.
  await inBatches((await namesIn(to)).length > 0 ? tops : [], async (path) => {
    if (!(await blockingParent(to, path))) await erase(await pathInside(to, path))
  })
  const left = await inBatches(tops, async (path) => {
    const stats = await entryAt(from, path)
    if (!stats) return []
    const target = await pathInside(to, path)
    await mkdir(dirname(target), { recursive: true })
    return (await copyPlainFile(join(from, path), target, stats)) ? [] : [path]
  })
  // One at a time: where case is ignored, two paths can be one.
  for (const path of left.flat()) {
    await cp(join(from, path), await pathInside(to, path), {
      recursive: true,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
      filter: async (source) => {
        const stats = await lstat(source)
        return !stats.isSocket() && !stats.isFIFO()
      },
    })
  }
}

/** The usual case, at a fifth of the cost of `cp`. False if it is not that case. */
async function copyPlainFile(source: string, target: string, stats: Stats): Promise<boolean> {
  // Windows cannot set the times of a read-only file.
  if (!stats.isFile() || !(stats.mode & 0o200)) return false
  try {
    await copyFile(source, target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL)
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false
    throw error
  }
  await utimes(target, stats.atime, stats.mtime)
  return true
}

/** The parent of the git path `path` that is a file or a link in `folder`, if there is one. */
export async function blockingParent(folder: string, path: string): Promise<string | undefined> {
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) {
    const stats = await statOf(join(folder, path.slice(0, end)))
    if (!stats) return undefined
    if (!stats.isDirectory()) return path.slice(0, end)
  }
  return undefined
}

/** What is at the git path `path` in `folder`. Behind a link there is nothing. */
export async function entryAt(folder: string, path: string): Promise<Stats | undefined> {
  return (await blockingParent(folder, path)) ? undefined : statOf(join(folder, path))
}

/** Deletes the link or FIFO on the way to the git path `path`, if there is one. What a link points to stays. */
export async function clearLink(folder: string, path: string): Promise<void> {
  const entry = join(folder, (await blockingParent(folder, path)) ?? path)
  const stats = await statOf(entry)
  if (stats && !stats.isFile() && !stats.isDirectory()) await erase(entry)
}

/** Moves the entries of `from` into `to`, where whatever exists already wins. Both folders keep their identity. */
export async function moveInto(from: string, to: string): Promise<void> {
  await Promise.all(
    (await readdir(from, { withFileTypes: true })).map(async (entry) => {
      const [source, target] = [join(from, entry.name), join(to, entry.name)]
      const there = await statOf(target)
      if (!there) await rename(source, target)
      else if (there.isDirectory() && entry.isDirectory()) await moveInto(source, target)
    }),
  )
}

/** Runs `job` with a temporary folder in `parent`, so that what it builds there can be renamed into place. */
export async function withScratch<T>(parent: string, job: (scratch: string) => Promise<T>): Promise<T> {
  await mkdir(parent, { recursive: true })
  const scratch = await mkdtemp(join(parent, `.scratch-${process.pid}-`))
  try {
    return await job(scratch)
  } finally {
    await erase(scratch)
  }
}

/** Deletes the temporary folders that a process which has since died left in `parent`. */
export async function sweepScratch(parent: string): Promise<void> {
  for (const name of await namesIn(parent)) {
    const owner = Number(SCRATCH.exec(name)?.[1])
    if (!owner) continue
    const path = join(parent, name)
    // In a container every start has the same process id.
    const isLeft = owner === process.pid ? await predatesProcess(path) : !isRunning(owner)
    if (isLeft) await erase(path)
  }
}

async function predatesProcess(path: string): Promise<boolean> {
  return ((await statOf(path))?.mtimeMs ?? Infinity) < performance.timeOrigin
}
