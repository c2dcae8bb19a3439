/**
 * Putting a commit's files in a worktree's folder. They are written beside it and moved in, the `.git` file last, so a
 * folder with a `.git` is always complete. The folder itself is never replaced: it is a chat's working folder.
 */
import { linkSync, lstatSync, renameSync, unlinkSync } from 'node:fs'
import { mkdir, readFile, rename, utimes } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { Localized } from '../../../platform/failure.ts'
import { git, gitRecords } from '../../../platform/host/git.ts'
import { erase, moveInto, point, statOf, withScratch } from '../disk.ts'
import { inTurn } from '../turns.ts'
import { withoutFilters } from './filters.ts'
import { headRef, keepIndex, REFRESH, WHOLE_INDEX, withIndex, type Folder } from './folder.ts'
import { updateRef } from './refs.ts'
import { inRepo } from './repo.ts'

export interface Work {
  signal?: AbortSignal
  onPercent?: (percent: number) => void
}

interface Filling extends Work {
  /** Runs while the files are written, and must end before git's own files for the worktree are touched. */
  meanwhile?: () => Promise<unknown>
}

/** One worker a core. A file that LFS cannot download stays a pointer and does not fail the checkout. */
const READ_TREE = [
  '-c',
  'checkout.workers=0',
  '-c',
  'lfs.skipDownloadErrors=true',
  'read-tree',
  '-u',
  '-v',
  '--no-recurse-submodules',
]
/** Just over git's resolution of file times. */
const INDEX_SETTLES_MS = 1100
const DAY_MS = 86_400_000
const LFS_POINTER = /^version https:\/\/git-lfs/
const MAX_POINTER_BYTES = 1024

/** Registers the worktree with git, detached at `commit`, replacing any earlier registration. */
export function register(folder: Folder, commit: string): Promise<void> {
  return withScratch(dirname(folder.path), (scratch) =>
    // Git reads every worktree's files while it adds one, and fails on those that are half written.
    inTurn(`worktrees ${folder.repo.commonDir}`, async () => {
      await erase(folder.adminDir)
      const path = join(scratch, basename(folder.adminDir))
      await git(['worktree', 'add', '--quiet', '--detach', '--no-checkout', path, commit], inRepo(folder.repo))
      await point(join(folder.adminDir, 'gitdir'), join(folder.path, '.git'))
    }),
  )
}

export function unregister(folder: Folder): Promise<void> {
  return inTurn(`worktrees ${folder.repo.commonDir}`, () => erase(folder.adminDir))
}

async function link(folder: Folder): Promise<void> {
  await point(join(folder.adminDir, 'commondir'), '../..')
  await point(join(folder.adminDir, 'gitdir'), join(folder.path, '.git'))
  if (!(await statOf(join(folder.path, '.git')))?.isDirectory())
    await point(join(folder.path, '.git'), `gitdir: ${folder.adminDir}`)
}

/** Whether the folder and git still know of each other. */
export async function isLinked(folder: Folder): Promise<boolean> {
  return (await Promise.all([statOf(join(folder.path, '.git')), statOf(folder.adminDir)])).every(Boolean)
}

/** Fills a registered worktree with `tree`. `finish` may change the files before they move in. Files already there win. */
export function fill<T>(
  folder: Folder,
  tree: string,
  work: Filling,
  finish: (staged: Folder) => Promise<T>,
): Promise<T> {
  return withScratch(dirname(folder.path), async (scratch) => {
    const staged = { ...folder, path: scratch }
    await erase(join(folder.adminDir, 'index.lock'))
    await readTree(staged, ['--reset', tree], work)
    const result = await finish(staged)
    await mkdir(folder.path, { recursive: true })
    await moveInto(scratch, folder.path)
    await link(folder)
    return result
  })
}

/** Takes a detached worktree from one commit to another. Git refuses if an edit is in the way. */
export async function advance(folder: Folder, from: string, to: string, work: Work = {}): Promise<void> {
  await readTree(folder, ['-m', from, to], work)
  await updateRef(folder.repo, headRef(folder), to)
}

/** Takes files that nobody else can reach from one tree to another. The index stays, so the difference is uncommitted. */
export function overlay(staged: Folder, from: string, to: string, { signal }: Work): Promise<void> {
  return withIndex(staged, async (index) => {
    // Git would otherwise read again every file that is no older than the index.
    const later = new Date(Date.now() + DAY_MS)
    await utimes(index.file, later, later)
    await git([...WHOLE_INDEX, ...READ_TREE, '-m', from, to], index.options({ signal }))
  })
}

function readTree(folder: Folder, args: string[], { signal, onPercent, meanwhile }: Filling): Promise<void> {
  const onStderr = (text: string): void => {
    const percent = [...text.matchAll(/(\d+)%/g)].at(-1)?.[1]
    if (percent) onPercent?.(Number(percent))
  }
  return withIndex(folder, async (index) => {
    await (args[0] === '-m' ? git(REFRESH, index.options()) : erase(index.file))
    const options = index.options({ signal, onStderr, env: { GIT_PROGRESS_DELAY: '0' } })
    const writing = git([...WHOLE_INDEX, ...READ_TREE, ...args], options)
    for (const job of await Promise.allSettled([writing, meanwhile?.()]))
      if (job.status === 'rejected') throw job.reason
    await keepIndex(folder, index)
  })
}

/** Hands an untouched checkout to another worktree, which costs a few renames whatever its size. */
export async function handOver(from: Folder, to: Folder): Promise<void> {
  await erase(join(from.path, '.git'))
  await inTurn(`worktrees ${to.repo.commonDir}`, async () => {
    await erase(to.adminDir)
    await rename(from.adminDir, to.adminDir)
  })
  await mkdir(to.path, { recursive: true })
  await moveInto(from.path, to.path)
  await link(to)
}

/**
 * Git rereads, at every `status`, the files written in the same second as its index. This ends that a second later,
 * unless the index has changed meanwhile. The folder may be in use by then, so filters are off unless it is
 * `held`, which means that no agent can write there until this has ended.
 */
export async function settleIndex(folder: Folder, signal: AbortSignal, held = false): Promise<void> {
  await delay(INDEX_SETTLES_MS, undefined, { signal })
  const [real, lock] = [join(folder.adminDir, 'index'), join(folder.adminDir, 'index.lock')]
  const stamp = (): string => {
    const { ino, ctimeNs } = lstatSync(real, { bigint: true })
    return `${ino} ${ctimeNs}`
  }
  const before = stamp()
  await withIndex(held ? folder : await withoutFilters(folder), async (index) => {
    await git([...WHOLE_INDEX, ...REFRESH, '--force-write-index'], index.options({ signal }))
    // In one go, so that git's lock is held for microseconds and an agent's git does not meet it.
    linkSync(index.file, lock)
    let kept = false
    try {
      if (stamp() !== before) return
      renameSync(lock, real)
      kept = true
    } finally {
      if (!kept) unlinkSync(lock)
    }
  })
}

export function lfsPaths(folder: Folder): Promise<string[]> {
  return withIndex(folder, (index) => gitRecords(['ls-files', '-z', ':(attr:filter=lfs)'], index.options()))
}

/** Says so if some LFS files are only pointers. */
export async function lfsNote(folder: Folder): Promise<Localized | undefined> {
  const pointers: string[] = []
  for (const path of await lfsPaths(folder)) {
    const file = join(folder.path, path)
    const stats = await statOf(file)
    if (stats?.isFile() && stats.size < MAX_POINTER_BYTES && LFS_POINTER.test(await readFile(file, 'utf8')))
      pointers.push(path)
  }
  if (pointers.length === 0) return undefined
  return {
    en: `Git LFS content could not be downloaded, or git-lfs is not set up: ${pointers.length} file(s), such as ${pointers[0]}, are only pointers. Run "git lfs pull" here.`,
    zh: `无法下载 Git LFS 内容或未配置 git-lfs：${pointers.length} 个文件（如 ${pointers[0]}）只是指针。请在此运行“git lfs pull”。`,
  }
}
