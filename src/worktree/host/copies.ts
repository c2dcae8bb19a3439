/** Work across folders, for flows: a worktree that starts as a copy of a folder, and diffs and changes between two. */
import { Failure } from '../../platform/failure.ts'
import { git } from '../../platform/host/git.ts'
import type { Diff, Outcome } from '../protocol.ts'
import type { Context } from './context.ts'
import { erase } from './disk.ts'
import { furnish, settle } from './furnish.ts'
import { fill, overlay, register, unregister } from './git/checkout.ts'
import { usesOwnFilters, withProjectLfs } from './git/filters.ts'
import { attach, branchOf, headOf, mainFolder, snapshot, type Folder } from './git/folder.ts'
import { applyTo, diff, mergeTrees, withUnseen } from './git/merge.ts'
import { clearWayTo } from './git/refs.ts'
import { changedPaths, inRepo, mergeBase, privateCommit, treeOf } from './git/repo.ts'
import { sortIgnored } from './include.ts'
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

export interface CopyOptions {
  chat?: string
  signal?: AbortSignal
  /** Runs while the files are written. The copy is complete only after it, so a caller can record it against a crash. */
  meanwhile?: (branch: string) => Promise<void>
}

/** A claimed worktree on the same commit as `from`, with the same uncommitted and included files. */
export async function copyOf(context: Context, from: string, { chat, signal, meanwhile }: CopyOptions): Promise<Tree> {
  const { trees } = context
  const [project, source] = await Promise.all([projectAt(context, from), folderAt(context, from)])
  const { repo } = project
  const heading = headOf(source)
  // Its failure is met below, where the reservation can be undone.
  heading.catch(() => {})
  const tree = await reserve(context, project, chat ?? null)
  tree.refs = undefined
  const { folder } = tree
  const { branch } = tree.record
  const refs = [`refs/heads/${branch}`, `refs/devdesk/start/${branch}`]
  let made: string[] = []
  await trees.lock(tree, async () => {
    try {
      await trees.step(tree, 'checkout', async (step) => {
        const work = { ...step, signal: signal ? AbortSignal.any([signal, step.signal]) : step.signal }
        const [head] = await Promise.all([heading, trees.update(tree, { state: 'moving' })])
        let state = head
        let included: string[] = []
        let filtered = false
        // The commit's files are written while the source is read, and then only what differs from them.
        const alongside = async (): Promise<void> => {
          const reads = [snapshot(source), branchOf(source), sortIgnored(source), register(folder, head)] as const
          await Promise.allSettled(reads)
          const [snapped, onBranch, ignored] = await Promise.all(reads)
          const { baseBranch = onBranch ?? 'HEAD', baseSha = head } = trees.at(from)?.record ?? {}
          state = snapped
          included = ignored.included
          filtered = await usesOwnFilters(source)
          const start = await privateCommit(repo, state, [head])
          await Promise.all([trees.update(tree, { baseBranch, baseSha, start, copiedIn: true }), meanwhile?.(branch)])
        }
        const fileNotes = await withProjectLfs(folder, (guarded) =>
          fill(guarded, head, { ...work, meanwhile: alongside }, async (staged) => {
            await overlay(staged, head, state, work)
            return furnish(context, tree, staged, {
              commit: head,
              trusted: false,
              signal: work.signal,
              source,
              included,
            })
          }),
        )
        const input = `create ${refs[0]} ${head}\nupdate ${refs[1]} ${tree.record.start}\n`
        await clearWayTo(repo, `refs/heads/${branch}`)
        await git(['update-ref', '--no-deref', '--stdin'], inRepo(repo, { input }))
        made = refs
        await attach(folder, branch)
        // The branch is what tells the next start that this was claimed, so nobody need wait for the record.
        context.background(trees.update(tree, { state: 'claimed', fileNotes, filledAt: Date.now() }))
        await settle(context, folder, filtered)
      })
    } catch (error) {
      await unregister(folder)
      for (const ref of made) await git(['update-ref', '-d', ref], inRepo(repo))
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
  return diff(left.repo, before, await withUnseen(right, before, after))
}

/**
 * The changes of a copy count from when it was made, or from when they were last applied if the target has kept them.
 * Any other folder's count from the last commit that the two share.
 */
export async function applyChanges(context: Context, from: string, to: string, preview = false): Promise<Outcome> {
  const [source, target] = await pairAt(context, from, to)
  const { repo } = target
  const tree = context.trees.at(from)
  const base = async (present: string): Promise<string> => {
    const { start, applied } = tree?.record ?? {}
    const [ours, theirs] = await Promise.all([headOf(target), headOf(source)])
    const first = await treeOf(repo, start ?? (await mergeBase(repo, ours, theirs)) ?? theirs)
    if (applied?.to !== target.path) return first
    const last = await treeOf(repo, applied.commit)
    const again = await mergeTrees(repo, first, present, last)
    const redone = [...(await changedPaths(repo, present, again.tree)).keys()]
    const undone = redone.some((path) => !again.conflicts.includes(path))
    return undone ? first : last
  }
  return inTurn(`base ${repo.commonDir}`, async () => {
    const theirs = await snapshot(source)
    const outcome = await applyTo(target, { base, theirs, source, preview })
    if (!outcome.done || !tree?.record.start) return outcome
    const { start } = tree.record
    const commit = await privateCommit(repo, await withUnseen(source, start, theirs), [start])
    await git(['update-ref', `refs/devdesk/start/${tree.record.branch}`, commit], inRepo(repo))
    await context.trees.update(tree, { applied: { to: target.path, commit } })
    return outcome
  })
}
