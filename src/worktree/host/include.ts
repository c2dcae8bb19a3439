/** The ignored files that a worktree gets a copy of: those named by `.worktreeinclude`, or else `.env*`. */
import { constants } from 'node:fs'
import { copyFile, mkdir, readdir, readFile, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import ignore from 'ignore'
import { messageOf, type Localized } from '../../platform/failure.ts'
import { pathInside } from '../../platform/host/safe-write.ts'
import { erase, statOf } from './disk.ts'
import { ignoredPaths, type Folder } from './git/folder.ts'

export const PROJECT_LOCATION = '.dsh/worktrees'

/** The rules are always the project's own: an agent must not choose which of the user's files get copied. */
async function rulesOf(root: string): Promise<string | undefined> {
  const file = join(root, '.worktreeinclude')
  return (await statOf(file)) && new TextDecoder().decode(await readFile(file))
}

/** The included files in `folder`, and the ignored entries that are not wholly included. */
export async function sortIgnored(folder: Folder): Promise<{ included: string[]; others: string[] }> {
  const [rules, entries] = await Promise.all([rulesOf(folder.repo.root), ignoredPaths(folder)])
  const matcher = ignore({ ignorecase: false }).add(rules ?? '.env*')
  const included = new Set<string>()

  // Packages ship files called `.env` too, and `.env/` is a usual name for a Python environment.
  const worthEntering = async (path: string): Promise<boolean> =>
    rules !== undefined &&
    !path.startsWith(`${PROJECT_LOCATION}/`) &&
    (!/(^|\/)node_modules\/$/.test(path) || rules.includes('node_modules')) &&
    !(await statOf(join(folder.path, path, '.git')))

  const collect = async (path: string): Promise<boolean> => {
    if (!path.endsWith('/')) return matcher.ignores(path) && Boolean(included.add(path))
    if (!(await worthEntering(path))) return false
    const children = await readdir(join(folder.path, path), { withFileTypes: true }).catch(() => [])
    const paths = children.map((child) => path + child.name + (child.isDirectory() ? '/' : ''))
    return (await Promise.all(paths.map(collect))).every(Boolean)
  }

  // Git lists a folder that merely holds nothing but ignored files, and then those files as well.
  const leaves = entries.filter((path, at) => !(path.endsWith('/') && entries[at + 1]?.startsWith(path)))
  const whole = await Promise.all(leaves.map(collect))
  return { included: [...included].sort(), others: leaves.filter((_, at) => !whole[at]) }
}

/**
 * Copies the included files of `from` with their modes. A copy that exists is replaced only if it is out of date and
 * has not been edited since `copiedAt`. Gives a sentence for each file that could not be copied.
 */
export async function copyIncluded(from: Folder, to: string, copiedAt: number, paths?: string[]): Promise<Localized[]> {
  const notes: Localized[] = []
  // A link in the user's checkout is theirs to follow. One in a worktree may be an agent's.
  const inspect = from.path === from.repo.root ? stat : statOf
  for (const path of paths ?? (await sortIgnored(from)).included) {
    try {
      const source = await inspect(join(from.path, path))
      if (!source?.isFile()) continue
      const target = await pathInside(to, path)
      const copy = await statOf(target)
      if (copy && (Math.floor(copy.ctimeMs) > copiedAt || source.ctimeMs < copy.mtimeMs)) continue
      await erase(target)
      await mkdir(dirname(target), { recursive: true })
      await copyFile(join(from.path, path), target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
    } catch (error) {
      const cause = messageOf(error)
      notes.push({ en: `${path} was not copied: ${cause}`, zh: `未能复制 ${path}：${cause}` })
    }
  }
  return notes
}

/** Those of `paths` that the project's own checkout does not hold byte for byte. */
export async function editedAmong(folder: Folder, paths: string[]): Promise<string[]> {
  const edited: string[] = []
  for (const path of paths) {
    const [ours, theirs] = [join(folder.path, path), join(folder.repo.root, path)]
    const [copy, source] = await Promise.all([statOf(ours), stat(theirs).catch(() => undefined)])
    const comparable = copy?.isFile() && source?.isFile() && copy.size === source.size && copy.size < 2 ** 26
    if (!comparable || !(await readFile(ours)).equals(await readFile(theirs))) edited.push(path)
  }
  return edited
}
