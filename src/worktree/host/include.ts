/** The ignored files that a worktree gets a copy of: those named by `.worktreeinclude`, or else `.env*`. */
import { constants } from 'node:fs'
import { copyFile, mkdir, readdir, readFile, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join, relative } from 'node:path'
import ignore from 'ignore'
import { messageOf, type Localized } from '../../platform/failure.ts'
import { gitRecords } from '../../platform/host/git.ts'
import { pathInside } from '../../platform/host/safe-write.ts'
import { erase, statOf } from './disk.ts'
import { ignoredPaths, type Folder } from './git/folder.ts'

export const PROJECT_LOCATION = '.dsh/worktrees'
const NOT_IGNORED = {
  en: 'nothing ignores it on this branch, so it would be committed. Commit its rule, or add it to .git/info/exclude.',
  zh: '此分支没有忽略它，它会被提交。请提交对应的忽略规则，或将其加入 .git/info/exclude。',
}
const NOT_UNICODE = {
  en: '.worktreeinclude is not valid UTF-8, so its rules with other than ASCII characters match nothing. Save it as UTF-8.',
  zh: '.worktreeinclude 不是有效的 UTF-8，含非 ASCII 字符的规则不会匹配任何文件。请将其保存为 UTF-8。',
}

/** The rules are always the project's own: an agent must not choose which of the user's files get copied. */
async function rulesOf(root: string): Promise<string | undefined> {
  const file = join(root, '.worktreeinclude')
  if (!(await statOf(file))) return undefined
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js')
  return legacyHookDecode(await readFile(file))
}

/** The included files in `folder`, and the ignored entries that are not wholly included. */
export async function sortIgnored(folder: Folder): Promise<{ included: string[]; others: string[] }> {
  const [rules, entries] = await Promise.all([rulesOf(folder.repo.root), ignoredPaths(folder)])
  const matcher = ignore({ ignorecase: false }).add(rules?.split(/[\r\n]/) ?? '.env*')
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

/** Those of `paths` that git would leave out of a commit in `folder`. */
async function ignoredAmong({ repo, path: cwd }: Folder, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set()
  // Without the dot, git takes a leading colon for the start of a pattern.
  const input = paths.map((path) => `./${path}\0`).join('')
  const options = { cwd, repo: { gitDir: repo.gitDir, workTree: cwd }, input, allow: [1] }
  const ignored = await gitRecords(['check-ignore', '--no-index', '-z', '--stdin'], options)
  return new Set(ignored.map((path) => path.slice('./'.length)))
}

/**
 * Copies the included files of `from` with their modes. A copy that exists is replaced only if it is out of date and
 * has not been edited since `copiedAt`. Gives a sentence for each file that could not be copied.
 */
export async function copyIncluded(from: Folder, to: string, copiedAt: number, paths?: string[]): Promise<Localized[]> {
  const notes: Localized[] = []
  const explain = (path: string, en: string, zh = en): void =>
    void notes.push({ en: `${path} was not copied: ${en}`, zh: `未能复制 ${path}：${zh}` })
  if ((await rulesOf(from.repo.root))?.includes('\uFFFD')) notes.push(NOT_UNICODE)
  // A link in the user's checkout is theirs to follow. One in a worktree may be an agent's.
  const inspect = from.path === from.repo.root ? stat : statOf
  const root = await realpath(to)
  const due: { path: string; place: string; exists: boolean }[] = []
  for (const path of paths ?? (await sortIgnored(from)).included) {
    try {
      const source = await inspect(join(from.path, path))
      if (!source?.isFile()) continue
      const target = await pathInside(root, path)
      const copy = await statOf(target)
      if (copy && (Math.floor(copy.ctimeMs) > copiedAt || source.ctimeMs < copy.mtimeMs)) continue
      due.push({ path, place: relative(root, target), exists: Boolean(copy) })
    } catch (error) {
      explain(path, messageOf(error))
    }
  }
  async function copy({ path, place }: (typeof due)[number]): Promise<void> {
    try {
      const target = await pathInside(root, place)
      await erase(target)
      await mkdir(dirname(target), { recursive: true })
      await copyFile(join(from.path, path), target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
    } catch (error) {
      explain(path, messageOf(error))
    }
  }
  // A folder may be ignored by a rule inside it.
  const { rules = [], files = [] } = Object.groupBy(due, ({ path, exists }) =>
    basename(path) === '.gitignore' && !exists ? 'rules' : 'files',
  )
  for (const file of rules) await copy(file)
  // The rule that ignores a secret may be uncommitted, or on another branch.
  const ignored = await ignoredAmong(
    { ...from, path: root },
    files.map(({ place }) => place),
  )
  for (const file of files) {
    if (ignored.has(file.place)) await copy(file)
    else if (!file.exists) explain(file.path, NOT_IGNORED.en, NOT_IGNORED.zh)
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
