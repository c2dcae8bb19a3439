/** How a worktree stands against its base. This runs after an agent's tools, so it trusts nothing in the worktree. */
import { git } from '../../platform/host/git.ts'
import type { Changes } from '../protocol.ts'
import { withoutFilters } from './git/filters.ts'
import { branchOf, dirtyPaths, headOf } from './git/folder.ts'
import { changedPaths, inRepo, mergeBase } from './git/repo.ts'
import type { Tree } from './trees.ts'

/** The base branch as it stands now, locally and on each remote. */
async function baseTips({ record }: Tree): Promise<string[]> {
  const refs = [`refs/heads/${record.baseBranch}`, `refs/remotes/*/${record.baseBranch}`]
  const tips = await git(['for-each-ref', '--format=%(objectname)', ...refs], inRepo(record.repo))
  return [...new Set(tips.split('\n').filter(Boolean))]
}

/** The newest commit that the worktree shares with its base. */
export async function forkPoint(tree: Tree): Promise<string> {
  const { repo, baseSha } = tree.record
  const [head, tips] = await Promise.all([headOf(tree.folder), baseTips(tree)])
  return (await mergeBase(repo, head, baseSha, ...tips)) ?? baseSha
}

export async function changesOf(tree: Tree): Promise<Changes> {
  const { folder, record } = tree
  const { repo } = record
  const [head, tips, branch, dirty] = await Promise.all([
    headOf(folder),
    baseTips(tree),
    branchOf(folder),
    withoutFilters(folder).then(dirtyPaths),
  ])
  const count = (): Promise<string> =>
    git(['rev-list', '--count', head, '--not', record.baseSha, ...tips], inRepo(repo))
  const ahead = head === record.baseSha ? 0 : Number(await count())
  const merged = ahead === 0 || (await isSquashed(tree, head, tips))
  return { uncommitted: dirty.length, ahead, merged, head: branch }
}

/** Whether the base has, or once had, every file that the branch changed exactly as the branch has it. */
async function isSquashed({ record }: Tree, head: string, tips: string[]): Promise<boolean> {
  const { repo } = record
  for (const tip of tips) {
    const fork = await mergeBase(repo, head, tip)
    if (!fork || fork === tip) continue
    const ours = [...(await changedPaths(repo, fork, head)).keys()]
    const holds = async (commit: string): Promise<boolean> => {
      const differing = await changedPaths(repo, head, commit)
      return !ours.some((path) => differing.has(path))
    }
    if (await holds(tip)) return true
    const args = ['--literal-pathspecs', 'rev-list', '--reverse', `${fork}..${tip}`, '--', ...ours.slice(0, 1)]
    for (const commit of (await git(args, inRepo(repo))).split('\n', 5))
      if (commit && (await holds(commit))) return true
  }
  return false
}
