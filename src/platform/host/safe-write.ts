/** Paths for writes made on the user's behalf (revert, adopt, copy in), which must stay inside their folder. */
import { lstat, realpath } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { codeOf, Failure } from '../failure.ts'

/** Whether `path` is `folder` or lies below it, by name alone. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** The real path of `path`, of which the last segments need not exist. A dangling link rejects. */
async function realpathSoFar(path: string): Promise<string> {
  try {
    await lstat(path)
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error
    return join(await realpathSoFar(dirname(path)), basename(path))
  }
  return realpath(path)
}

/**
 * Where to write `path` (relative to `folder`, or absolute), with every link among its parents resolved.
 * Rejects if that leaves the folder. The last segment is not followed: replace it, never open it.
 */
export async function pathInside(folder: string, path: string): Promise<string> {
  const root = await realpath(folder)
  const target = resolve(folder, path)
  const parent = await realpathSoFar(dirname(target))
  if (isInside(root, parent)) return join(parent, basename(target))
  throw new Failure(409, 'outside-folder', {
    en: `${path} leads outside ${folder}, so it was not written.`,
    zh: `${path} 指向 ${folder} 之外，因此未写入。`,
  })
}
