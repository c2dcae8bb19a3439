/** Work across folders, for flows: a worktree that starts as a copy of a folder, and diffs and changes between two. */
import { Failure } from '../../platform/failure.ts'
import { git } from '../../platform/host/git.ts'
import type { Diff, Outcome } from '../protocol.ts'
import type { Context } from './context.ts'
import { erase } from './disk.ts'
import { furnish } from './furnish.ts'
import { fill, register, unregister } from './git/checkout.ts'
import { attach, branchOf, headOf, mainFolder, resetIndex, snapshot, type Folder } from './git/folder.ts'
import { applyTo, diff } from './git/merge.ts'
import { inRepo, mergeBase, privateCommit, treeOf } from './git/repo.ts'
import { projectAt, reserve } from './reserve.ts'
import type { Tree } from './trees.ts'
import { inTurn } from './turns.ts'

export async function folderAt(context: Context, path: string): Promise<Folder> {
  return context.trees.at(path)?.folder ?? mainFolder((await projectAt(context, path)).repo)
}

async function pairAt(context: Context, from: string, to: string): Promise<[Folder, Folder]> {
  const pair = await Promise.all([folderAt(context, from), folderAt(context, to)])
  if (pair[0].repo.commonDir === pair[1].repo.commonDir) return pair
  throw new Failure(409, 'other-repository', {
    en: `${from} and ${to} belong to different repositories.`,
    zh: `${from} 与 ${to} 属于不同的仓库。`,
  })
}

/** A claimed worktree on the same commit as `from`, with the same uncommitted and included files. */
export async function copyOf(context: Context, from: string, chat: string | null, signal?: AbortSignal): Promise<Tree> {
  const { trees } = context
  const [project, source] = await Promise.all([projectAt(context, from), folderAt(context, from)])
  const { repo } = project
  const [head, state, onBranch] = await Promise.all([headOf(source), snapshot(source), branchOf(source)])
  const tree = await reserve(context, project, chat)
  tree.refs = undefined
  const { folder } = tree
  const { branch } = tree.record
  const { baseBranch = onBranch ?? 'HEAD', baseSha = head } = trees.at(from)?.record ?? {}
  await trees.lock(tree, async () => {
    try {
      await trees.step(tree, 'checkout', async (step) => {
        const work = { ...step, signal: signal ? AbortSignal.any([signal, step.signal]) : step.signal }
        await trees.update(tree, { state: 'moving', baseBranch, baseSha })
        const [fileNotes, start] = await Promise.all([
          fill(folder, state, { ...work, meanwhile: () => register(folder, head) }, (staged) =>
            furnish(context, tree, staged, { commit: head, trusted: false, signal: work.signal, source }),
          ),
          privateCommit(repo, state, [head]),
        ])
        if (state !== (await treeOf(repo, head))) await resetIndex(folder, head)
        const input = `create refs/heads/${branch} ${head}\nupdate refs/devdesk/start/${branch} ${start}\n`
        await git(['update-ref', '--stdin'], inRepo(repo, { input }))
        await attach(folder, branch)
        await trees.update(tree, { state: 'claimed', start, fileNotes, filledAt: Date.now(), copiedIn: true })
      })
    } catch (error) {
      await unregister(folder)
      await erase(folder.path)
      await trees.forget(tree)
      throw error
    }
  })
  return tree
}

export async function diffFolders(context: Context, from: string, to: string): Promise<Diff> {
  const [left, right] = await pairAt(context, from, to)
  const [before, after] = await Promise.all([snapshot(left), snapshot(right)])
  return diff(left.repo, before, after)
}

/** The changes of a copy count from when it was made; any other folder's from the last commit that the two share. */
export async function applyChanges(context: Context, from: string, to: string, preview = false): Promise<Outcome> {
  const [source, target] = await pairAt(context, from, to)
  const { repo } = target
  const start = context.trees.at(from)?.record.start
  const base = async (): Promise<string> => {
    const [ours, theirs] = await Promise.all([headOf(target), headOf(source)])
    return treeOf(repo, start ?? (await mergeBase(repo, ours, theirs)) ?? theirs)
  }
  return inTurn(`base ${repo.commonDir}`, async () =>
    applyTo(target, { base, theirs: await snapshot(source), preview }),
  )
}
