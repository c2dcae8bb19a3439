/** The working state of one checkout, read without trusting anything in it. See `repo.ts` for why. */
import { constants } from 'node:fs'
import { copyFile, rename, utimes } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { codeOf, Failure } from '../../../platform/failure.ts'
import { inBatches } from '../../../platform/host/batches.ts'
import { git, gitRecords, type GitOptions } from '../../../platform/host/git.ts'
import { blockingParent, clearLink, entryAt, namesIn, point, statOf, withScratch } from '../disk.ts'
import { commitOf, inRepo, type Extra, type Repo } from './repo.ts'

export interface Folder {
  repo: Repo
  path: string
  /** Holds this checkout's `HEAD` and `index`. */
  adminDir: string
  env?: Record<string, string>
}

/** A private copy of a checkout's index. Git may change it freely. */
export interface Index {
  file: string
  options(extra?: Extra): GitOptions
}

export const mainFolder = (repo: Repo): Folder => ({ repo, path: repo.root, adminDir: repo.gitDir })

export function headRef({ repo, adminDir }: Folder): string {
  return adminDir === repo.commonDir ? 'main-worktree/HEAD' : `worktrees/${basename(adminDir)}/HEAD`
}

export async function headOf(folder: Folder): Promise<string> {
  const head = await commitOf(folder.repo, headRef(folder))
  if (head) return head
  throw new Failure(409, 'no-head', {
    en: `${folder.path} has no commit checked out.`,
    zh: `${folder.path} 没有检出任何提交。`,
  })
}

/** Undefined on a detached `HEAD`. */
export async function branchOf(folder: Folder): Promise<string | undefined> {
  const ref = await git(['symbolic-ref', '-q', headRef(folder)], inRepo(folder.repo, { allow: [1, 128] }))
  return /^refs\/heads\/(.+)/s.exec(ref)?.[1]
}

export async function attach(folder: Folder, branch: string): Promise<void> {
  const ref = `refs/heads/${branch}`
  if (await statOf(join(folder.repo.commonDir, 'reftable'))) {
    await git(['symbolic-ref', headRef(folder), ref], inRepo(folder.repo))
    return
  }
  // A first message waits for this, and it takes a tenth of the time of starting git.
  await point(join(folder.adminDir, 'HEAD'), `ref: ${ref}`)
}

const OPERATIONS = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
}

export async function unfinishedOperation({ adminDir }: Folder): Promise<string | undefined> {
  for (const [name, operation] of Object.entries(OPERATIONS)) if (await statOf(join(adminDir, name))) return operation
  return undefined
}

/** Git compares an index's own time with its entries' to tell which ones it must read again. */
async function copyIndex(from: string, to: string): Promise<void> {
  const stats = await statOf(from)
  if (!stats?.isFile()) return
  await copyFile(from, to, constants.COPYFILE_EXCL)
  await utimes(to, stats.atime, stats.mtime)
}

/** A split index names a base file, which git looks for in its git directory. The name is the hash of the content. */
async function shareIndexBases({ repo, adminDir }: Folder): Promise<void> {
  for (const name of await namesIn(adminDir))
    if (/^sharedindex\.\w+$/.test(name)) await copyIndex(join(adminDir, name), join(repo.gitDir, name)).catch(() => {})
}

/** For a command whose index is kept: the base of a split one would land where the checkout does not look. */
export const WHOLE_INDEX = ['-c', 'core.splitIndex=false']

export const REFRESH = ['update-index', '-q', '--ignore-submodules', '--unmerged', '--refresh']

export function withIndex<T>(folder: Folder, job: (index: Index) => Promise<T>): Promise<T> {
  return withScratch(scratchParent(folder.repo), async (scratch) => {
    const file = join(scratch, 'index')
    await Promise.all([
      copyIndex(join(folder.adminDir, 'index'), file),
      shareIndexBases(folder),
      // Any git that reads files may start LFS, which deletes the old files in the folder that this leads to.
      clearLink(join(folder.repo.commonDir, 'lfs'), 'tmp'),
    ])
    return job({
      file,
      options: (extra = {}) => ({
        ...extra,
        cwd: folder.path,
        repo: { gitDir: folder.repo.gitDir, workTree: folder.path },
        env: { ...folder.env, ...extra.env, GIT_INDEX_FILE: file },
      }),
    })
  })
}

/** Not the system's temporary folder, which every sandboxed agent can write. */
export const scratchParent = (repo: Repo): string => repo.commonDir

/** Makes `index` the checkout's real one, under git's own lock. */
export async function keepIndex(folder: Folder, index: Index): Promise<void> {
  const lock = join(folder.adminDir, 'index.lock')
  await copyIndex(index.file, lock).catch((error: unknown) => {
    if (codeOf(error) !== 'EEXIST') throw error
    throw new Failure(409, 'locked', {
      en: `Another git command is working here. If none is, delete ${lock}.`,
      zh: `另一个 git 命令正在运行。如果没有，请删除 ${lock}。`,
    })
  })
  await rename(lock, join(folder.adminDir, 'index'))
}

/** Looking inside a submodule would run git with that submodule's configuration. */
const NAMES = ['-z', '--name-only', '--no-renames', '--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty']

/** Files that differ from the index or are not in it. A repository nested in the checkout ends in a slash. */
async function unstaged(index: Index): Promise<string[]> {
  const lists = await Promise.all([
    gitRecords(['-c', 'diff.autoRefreshIndex=true', 'diff', ...NAMES], index.options()),
    gitRecords(['ls-files', '-z', '--others', '--exclude-standard'], index.options()),
  ])
  return lists.flat()
}

/** Every path with an uncommitted change, staged or not, and every untracked file. */
export function dirtyPaths(folder: Folder): Promise<string[]> {
  return withIndex(folder, async (index) => {
    const staged = async (): Promise<string[]> =>
      gitRecords(['diff-index', '--cached', ...NAMES, await headOf(folder)], index.options())
    const paths = (await Promise.all([staged(), unstaged(index)])).flat()
    return [...new Set(paths.map((path) => path.replace(/\/$/, '')))].sort()
  })
}

/** What `git status` cannot vouch for: submodules, and files on disk that git was told not to look at. */
export async function unwatchedPaths(folder: Folder): Promise<{ submodules: string[]; hidden: string[] }> {
  const entries = await withIndex(folder, (index) => gitRecords(['ls-files', '-z', '-v', '--stage'], index.options()))
  const paths = (test: RegExp): string[] =>
    entries.filter((entry) => test.test(entry)).map((entry) => entry.slice(entry.indexOf('\t') + 1))
  const flagged = paths(/^[a-zS] /)
  const present = await Promise.all(flagged.map((path) => statOf(join(folder.path, path))))
  return { submodules: paths(/^. 160000 /), hidden: flagged.filter((_, at) => present[at]) }
}

/** The files of `tree` that are not in the index but are on disk. */
export async function untrackedOf(folder: Folder, tree: string): Promise<string[]> {
  const args = ['diff-index', '--cached', '--diff-filter=D', ...NAMES, tree]
  const paths = await withIndex(folder, (index) => gitRecords(args, index.options({ allow: [128] })))
  const stats = await inBatches(paths, (path) => entryAt(folder.path, path))
  return paths.filter((_, at) => stats[at]?.isDirectory() === false)
}

/** Ignored files. A wholly ignored folder is one entry, ending in a slash. */
export function ignoredPaths(folder: Folder): Promise<string[]> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']
  return withIndex(folder, (index) => gitRecords(args, index.options()))
}

/** Stages everything in `index` and gives the tree. Unlike `git add`, it starts no git inside a submodule. */
export async function stageAll(folder: Folder, index: Index): Promise<string> {
  const changed = (await unstaged(index)).filter((path) => !path.endsWith('/'))
  const blocked = await inBatches(changed, (path) => blockingParent(folder.path, path))
  const [gone, present] = [changed.filter((_, at) => blocked[at]), changed.filter((_, at) => !blocked[at])]
  const update = async (flags: string[], paths: string[]): Promise<void> => {
    if (paths.length === 0) return
    await git(['update-index', ...flags, '-z', '--stdin'], index.options({ input: `${paths.join('\0')}\0` }))
  }
  await update(['--force-remove'], gone)
  await update(['--add', '--remove', '--replace'], present)
  return git(['write-tree'], index.options())
}

/** The tree of everything in the folder that is not ignored. The checkout's own index stays as it is. */
export function snapshot(folder: Folder): Promise<string> {
  return withIndex(folder, (index) => stageAll(folder, index))
}

/** The tree of what is staged. Undefined during a conflict, or without an index. */
export function stagedTree(folder: Folder): Promise<string | undefined> {
  return withIndex(folder, async (index) => {
    if (!(await statOf(index.file))) return undefined
    return (await git(['write-tree'], { ...index.options({ allow: [128] }), cwd: folder.repo.root })) || undefined
  })
}

/** Makes the index that of `commit`. No file changes. */
export function resetIndex(folder: Folder, commit: string): Promise<void> {
  return withIndex(folder, async (index) => {
    await git([...WHOLE_INDEX, 'read-tree', '--reset', commit], index.options())
    await keepIndex(folder, index)
  })
}
