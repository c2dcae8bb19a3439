/** The ways between a worktree and its project: diff, commit, merge, squash, apply, copy in and push. */
import { Failure } from '../../platform/failure.ts'
import { git } from '../../platform/host/git.ts'
import type { Diff, Outcome } from '../protocol.ts'
import type { Context } from './context.ts'
import { checkoutOf, chooseBase, fastForward, readRefs } from './git/base.ts'
import { lfsPaths } from './git/checkout.ts'
import { withoutFilters, withProjectLfs } from './git/filters.ts'
import { branchOf, dirtyPaths, headOf, headRef, mainFolder, snapshot } from './git/folder.ts'
import { resetIndex, unfinishedOperation } from './git/folder.ts'
import { applyTo, diff, mergeCommits, mergeTrees, occupied, withUnseen } from './git/merge.ts'
import { updateRef } from './git/refs.ts'
import { changedPaths, commitOf, inRepo, isAncestor, privateCommit, treeOf, userCommit } from './git/repo.ts'
import { forkPoint } from './status.ts'
import type { Tree } from './trees.ts'
import { inTurn } from './turns.ts'

const refuse = (code: string, en: string, zh: string): Failure => new Failure(409, code, { en, zh })

export async function diffAgainstBase(tree: Tree): Promise<Diff> {
  const [from, to] = await Promise.all([forkPoint(tree), withoutFilters(tree.folder).then(snapshot)])
  return diff(tree.record.repo, from, to)
}

async function requireSettled({ folder, record }: Tree): Promise<void> {
  if ((await branchOf(folder)) === record.baseBranch)
    throw refuse(
      'on-base',
      `This worktree has ${record.baseBranch} itself checked out. Switch it back to ${record.branch} first.`,
      `此工作树检出的是 ${record.baseBranch} 本身。请先切换回 ${record.branch}。`,
    )
  const operation = await unfinishedOperation(folder)
  if (operation)
    throw refuse(
      'unfinished',
      `A git ${operation} is unfinished in this worktree. Finish or abort it first.`,
      `此工作树中有未完成的 git ${operation}。请先完成或中止。`,
    )
}

function requireMessage(message: string): void {
  if (!message.trim()) throw new Failure(400, 'no-message', { en: 'Write a commit message.', zh: '请填写提交信息。' })
}

/** Commits everything that is not ignored. It runs no hook: the agent may have written the hook. */
export async function commitAll(tree: Tree, message: string): Promise<void> {
  const { folder } = tree
  requireMessage(message)
  await requireSettled(tree)
  const [head, state] = await Promise.all([headOf(folder), snapshot(folder)])
  if (state === (await treeOf(folder.repo, head)))
    throw refuse('no-changes', 'There is nothing to commit.', '没有可提交的更改。')
  await moveHead(tree, head, await userCommit(folder.repo, state, [head], message))
}

/** Records a commit of the worktree's own files on its branch. No file changes. */
async function moveHead({ folder }: Tree, from: string, to: string): Promise<void> {
  const branch = await branchOf(folder)
  await resetIndex(folder, to)
  const ref = branch ? `refs/heads/${branch}` : headRef(folder)
  await updateRef(folder.repo, ref, to, { from, why: 'commit' })
}

/** Changes count from what was last handed over, as long as `present` still holds that. Otherwise it would conflict with itself. */
async function countFrom({ record }: Tree, fork: string, present: string): Promise<string> {
  const base = await treeOf(record.repo, fork)
  if (record.shared?.on !== fork) return base
  const held = await mergeTrees(record.repo, base, present, record.shared.tree).catch(() => undefined)
  return held?.tree === present && held.conflicts.length === 0 ? record.shared.tree : base
}

/** Writes the worktree's changes, committed or not, to the project's own checkout as uncommitted edits. */
export function applyToProject({ trees }: Context, tree: Tree, preview: boolean): Promise<Outcome> {
  const main = mainFolder(tree.record.repo)
  return inTurn(`base ${main.repo.commonDir}`, async () => {
    await requireSettled(tree)
    const [fork, theirs, guarded] = await Promise.all([forkPoint(tree), snapshot(tree.folder), dirtyPaths(main)])
    const base = (present: string): Promise<string> => countFrom(tree, fork, present)
    // Where the worktree has only dropped what was copied in, the project holds the last copy of the user's work.
    const own = tree.record.copiedIn && (await changedPaths(main.repo, fork, theirs))
    const frozen = own ? guarded.filter((path) => !own.has(path)) : []
    const outcome = await applyTo(main, { base, theirs, source: tree.folder, guarded, frozen, preview })
    if (outcome.done)
      await trees.update(tree, { shared: { tree: await withUnseen(tree.folder, fork, theirs), on: fork } })
    return outcome
  })
}

/** Copies the uncommitted edits of the project's own checkout into the worktree. */
export async function copyIn({ trees }: Context, tree: Tree): Promise<Outcome> {
  const { repo } = tree.record
  const main = mainFolder(repo)
  const [head, state, fork] = await Promise.all([treeOf(repo, 'HEAD'), snapshot(main), forkPoint(tree)])
  const theirs = await withUnseen(main, head, state)
  const outcome = await applyTo(tree.folder, { base: async () => head, theirs })
  if (!outcome.done) return outcome
  const shared = await mergeTrees(repo, head, await treeOf(repo, fork), theirs)
  await trees.update(tree, { copiedIn: true, shared: { tree: shared.tree, on: fork } })
  return outcome
}

/** Merges or squashes into the local base branch. Uncommitted work is committed first, once nothing is in the way. */
export function mergeIntoBase(
  { trees }: Context,
  tree: Tree,
  { squash, message, preview }: { squash: boolean; message: string; preview: boolean },
): Promise<Outcome> {
  const { folder, record } = tree
  const { repo, baseBranch } = record
  return inTurn(`base ${repo.commonDir}`, async () => {
    if (baseBranch === 'HEAD') throw refuse('no-base', 'This worktree has no base branch.', '此工作树没有基础分支。')
    await requireSettled(tree)
    const [head, state, fork, local, checkout] = await Promise.all([
      headOf(folder),
      snapshot(folder),
      forkPoint(tree),
      commitOf(repo, `refs/heads/${baseBranch}`),
      checkoutOf(repo, baseBranch, (name) => trees.get(name) !== undefined),
    ])
    // A base that is behind catches up first, so that a squash does not swallow other people's commits.
    const onto = !local || (await isAncestor(repo, local, fork)) ? fork : local
    const diverged = !(await isAncestor(repo, fork, onto))
    if (squash && diverged)
      throw refuse(
        'diverged',
        `${baseBranch} has diverged from the commit that this worktree builds on. Pull it first, or merge instead.`,
        `${baseBranch} 与此工作树所基于的提交已分叉。请先拉取，或改用合并。`,
      )
    const uncommitted = state !== (await treeOf(repo, head))
    const present = await treeOf(repo, onto)
    const from = await countFrom(tree, fork, present)
    // A diverged base lacks commits from before the fork, and counting from later would undo them.
    const { tree: result, conflicts } =
      !diverged && from === record.shared?.tree
        ? await mergeTrees(repo, from, present, state)
        : await mergeCommits(repo, onto, uncommitted ? await privateCommit(repo, state, [head]) : head)

    const files = [...(await changedPaths(repo, present, result)).keys()]
    const written = await changedPaths(repo, local ?? onto, result)
    const dirty = checkout ? (await dirtyPaths(checkout)).filter((path) => written.has(path)) : []
    const inTheWay = [...new Set([...dirty, ...(checkout ? await occupied(checkout.path, written) : [])])].sort()
    if (preview || conflicts.length + inTheWay.length > 0) return { done: false, files, conflicts, inTheWay }
    if (files.length === 0)
      throw refuse('no-changes', `${baseBranch} has it all already.`, `${baseBranch} 已包含全部更改。`)

    if (squash || uncommitted) requireMessage(message)
    const tip = uncommitted ? await userCommit(repo, state, [head], message) : head
    const commit = squash
      ? await userCommit(repo, result, [onto], message)
      : (await isAncestor(repo, onto, tip))
        ? tip
        : await userCommit(repo, result, [onto, tip], `Merge branch '${record.branch}'`)
    if (checkout) await withProjectLfs(checkout, (guarded) => fastForward(repo, baseBranch, commit, guarded))
    else await fastForward(repo, baseBranch, commit)
    if (uncommitted) await moveHead(tree, head, tip)
    if (squash) await trees.update(tree, { shared: { tree: state, on: onto === fork ? fork : await forkPoint(tree) } })
    return { done: true, files, conflicts, inTheWay }
  })
}

/** Pushes the worktree's branch under its own name. It sets no upstream and can never move the base. */
export async function push(tree: Tree, signal: AbortSignal): Promise<{ remote: string; branch: string }> {
  const { repo, baseBranch } = tree.record
  const [branch, refs] = await Promise.all([branchOf(tree.folder), readRefs(repo)])
  const base = chooseBase(refs, baseBranch)
  if (!base.upstream) throw refuse('no-remote', 'This repository has no remote.', '此仓库没有远程。')
  if (!branch || branch === baseBranch || branch === base.upstream.branch)
    throw refuse('no-branch', 'The worktree is not on a branch of its own.', '此工作树不在自己的分支上。')
  const { remote } = base.upstream
  const ref = `refs/heads/${branch}`
  // LFS uploads from a hook, and hooks are off.
  if ((await lfsPaths(tree.folder)).length > 0) await git(['lfs', 'push', remote, ref], inRepo(repo, { signal }))
  const args = ['push', '--quiet', '--no-follow-tags', '--no-recurse-submodules', '--', remote, `${ref}:${ref}`]
  await git(args, inRepo(repo, { signal }))
  return { remote, branch }
}
