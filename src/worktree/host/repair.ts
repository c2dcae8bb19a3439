/** Finishes or undoes whatever a crash cut short. Every step can itself be cut short and run again. */
import { dirname } from 'node:path'
import type { Context } from './context.ts'
import { erase, statOf, sweepScratch } from './disk.ts'
import { isLinked, unregister } from './git/checkout.ts'
import { attach, branchOf, headOf, scratchParent } from './git/folder.ts'
import { commitOf } from './git/repo.ts'
import { holdsFiles, vacate } from './spare.ts'
import { isUnclaimed, type Tree } from './trees.ts'

/** A blank chat is in no list, so one this old will not be seen again. */
const BLANK_MAX_AGE_MS = 7 * 24 * 3600_000

export async function repair(context: Context, tree: Tree): Promise<void> {
  const { trees } = context
  const { folder, record } = tree
  if (record.state === 'claimed' || !(await statOf(record.repo.commonDir))) return
  const linked = await isLinked(folder)
  if (record.state === 'removed') {
    // A complete checkout means that the removal had not begun, or that the restore had all but ended.
    if (!linked && (await statOf(folder.adminDir))) await unregister(folder)
    if (!linked) return
    if (
      record.saved?.onBranch &&
      (await commitOf(record.repo, `refs/heads/${record.saved.onBranch}`)) === (await headOf(folder))
    )
      await attach(folder, record.saved.onBranch)
    await trees.update(tree, { state: 'claimed', saved: undefined, filledAt: 0 })
  } else if (record.baseSha && (await commitOf(record.repo, `refs/heads/${record.branch}`))) {
    if (linked && !(await branchOf(folder))) await attach(folder, record.branch)
    await trees.update(tree, { state: 'claimed' })
  } else if (record.state === 'moving') await vacate(context, tree)
  else if (record.state === 'reserved' && !linked) await unregister(folder)
}

export async function sweep({ trees }: Context): Promise<void> {
  const parents = trees.all().flatMap(({ record }) => [dirname(record.path), scratchParent(record.repo)])
  for (const parent of new Set(parents)) await sweepScratch(parent)
}

export function isStale(tree: Tree): boolean {
  return isUnclaimed(tree) && Date.now() - tree.record.createdAt > BLANK_MAX_AGE_MS
}

/** Drops a reservation that holds nothing, after `before` has run. */
export function discard({ trees }: Context, tree: Tree, before?: () => Promise<void>): Promise<void> {
  return trees.lock(tree, async () => {
    if (tree.record.state !== 'reserved' || (await holdsFiles(tree.record.path))) return
    await before?.()
    await erase(tree.record.path)
    await trees.forget(tree)
  })
}
