/**
 * Removing a worktree so that it can be brought back. Its branch stays, a ref keeps its last commit and what was
 * staged, and everything else worth keeping is copied, byte for byte, to the store.
 */
import { mkdir, rename } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { Failure } from '../../platform/failure.ts'
import type { RemovalPlan } from '../protocol.ts'
import type { Context } from './context.ts'
import { erase, mirror, namesIn, statOf, touchedSince, withScratch } from './disk.ts'
import { isLinked, unregister } from './git/checkout.ts'
import { withoutFilters } from './git/filters.ts'
import {
  branchOf,
  dirtyPaths,
  headOf,
  stagedTree,
  unfinishedOperation,
  untrackedOf,
  unwatchedPaths,
} from './git/folder.ts'
import { updateRef } from './git/refs.ts'
import { privateCommit, treeOf } from './git/repo.ts'
import { editedAmong, sortIgnored } from './include.ts'
import { lastCommit } from './restore.ts'
import type { Tree } from './trees.ts'

/** Written afresh on restoring. */
const NOT_SAVED = new Set(['HEAD', 'commondir', 'gitdir', 'locked', 'index.lock', 'reftable'])
const MAX_NAMED = 10

export function named(paths: string[]): string {
  return paths.slice(0, MAX_NAMED).join(', ') + (paths.length > MAX_NAMED ? ', …' : '')
}

export async function planRemoval(context: Context, { folder, record }: Tree): Promise<RemovalPlan> {
  const busy = [...new Set((await context.busyIn(folder.path)).map(({ by }) => by))]
  const plan = { branch: record.branch, busy, dirty: [], included: [], dropped: [] }
  const ownGit = (await statOf(join(folder.path, '.git')))?.isDirectory()
  // Without git to tell, whatever is left in the folder counts as work.
  if (!(await isLinked(folder)))
    return { ...plan, dirty: (await namesIn(folder.path)).filter((name) => name !== '.git' || ownGit) }
  // An ignored file that came from another folder is saved, or applying after a restore would delete it there.
  const origins = [record.start, record.shared?.tree].filter((tree) => tree !== undefined)
  const [changed, { submodules, hidden }, { included, others }, received] = await Promise.all([
    withoutFilters(folder).then(dirtyPaths),
    unwatchedPaths(folder),
    sortIgnored(folder),
    Promise.all(origins.map((tree) => untrackedOf(folder, tree))),
  ])
  const dirty = new Set(ownGit ? [...changed, '.git'] : changed)
  for (const path of [...submodules, ...hidden])
    if (await touchedSince(join(folder.path, path), record.filledAt)) dirty.add(path)
  const saved = new Set([
    ...(await editedAmong(folder, included)),
    ...received.flat().filter((path) => !dirty.has(path)),
  ])
  return { ...plan, dirty: [...dirty].sort(), included: [...saved], dropped: others.filter((path) => !saved.has(path)) }
}

/** A name that is not UTF-8 reaches us garbled, so its file would pass for a deleted one and not be saved. */
async function requireReadable(folder: string, paths: string[]): Promise<void> {
  for (const path of paths)
    if (path.includes('\uFFFD') && !(await statOf(join(folder, path))))
      throw new Failure(409, 'unreadable-name', {
        en: `${path} cannot be saved, because its name is not UTF-8. Rename or commit it with git first.`,
        zh: `${path} 的名称不是 UTF-8，无法保存。请先重命名，或用 git 提交。`,
      })
}

export async function remove(context: Context, tree: Tree, how: { force: boolean; reopen: boolean }): Promise<void> {
  const { trees, store } = context
  const { folder, record } = tree
  const { repo } = record
  const plan = await planRemoval(context, tree)
  if (plan.busy.length > 0)
    throw new Failure(409, 'in-use', {
      en: `${record.branch} is in use (${plan.busy.join(', ')}). Stop that first.`,
      zh: `${record.branch} 正在使用中（${plan.busy.join('、')}）。请先停止。`,
    })
  if (plan.dirty.length > 0 && !how.force) {
    const text = {
      en: `${record.branch} has uncommitted changes: ${named(plan.dirty)}. A forced removal saves them.`,
      zh: `${record.branch} 有未提交的更改：${named(plan.dirty)}。强制移除会保存它们。`,
    }
    throw new Failure(409, 'dirty', text, plan)
  }
  const paths = [...plan.dirty, ...plan.included]
  await requireReadable(folder.path, paths)

  await trees.step(tree, 'remove', async ({ signal }) => {
    const saves = await store.folder('worktree-saves', `${record.branch}-${Date.now()}`)
    try {
      await Promise.all(['files', 'git'].map((name) => mkdir(join(saves, name))))
      await mirror(folder.path, join(saves, 'files'), paths)
      const state = await saveGitState(tree, join(saves, 'git'), plan.dirty.length > 0)
      signal.throwIfAborted()
      await trees.update(tree, { state: 'removed', saved: { ...state, folder: saves, paths, reopen: how.reopen } })
    } catch (error) {
      tree.record = record
      await erase(saves)
      throw error
    }
    await withScratch(dirname(folder.path), async (trash) => {
      if (await statOf(folder.path))
        await rename(folder.path, join(trash, 'removed')).catch(async (error: unknown) => {
          await trees.update(tree, { state: 'claimed', saved: undefined })
          await erase(saves)
          throw error
        })
      if (await statOf(repo.commonDir)) await unregister(folder)
    })
  })
}

async function saveGitState(
  tree: Tree,
  into: string,
  hasChanges: boolean,
): Promise<{ head: string; onBranch?: string; dirty: boolean }> {
  const { folder, record } = tree
  const { repo } = record
  // A project that was deleted or moved has nothing left to keep but the files.
  if (!(await statOf(repo.commonDir))) return { head: record.baseSha, onBranch: record.branch, dirty: hasChanges }
  if (!(await statOf(folder.adminDir)))
    return { head: await lastCommit(tree), onBranch: record.branch, dirty: hasChanges }
  const [head, onBranch, staged] = await Promise.all([headOf(folder), branchOf(folder), stagedTree(folder)])
  const hasStaged = staged !== undefined && staged !== (await treeOf(repo, head))
  const keep = hasStaged ? await privateCommit(repo, staged, [head]) : head
  await updateRef(repo, `refs/devdesk/saved/${record.branch}`, keep)
  const dirty = hasChanges || hasStaged || (await unfinishedOperation(folder)) !== undefined
  const names = (await namesIn(folder.adminDir)).filter((name) => !NOT_SAVED.has(name) && (dirty || name !== 'index'))
  await mirror(folder.adminDir, into, names)
  return { head, onBranch, dirty }
}
