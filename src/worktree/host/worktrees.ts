/** The feature's public interface, which flows, the page's calls and the HTTP API all use. */
import type { Scope } from '../../dsh/ports/scope.ts'
import { Failure } from '../../platform/failure.ts'
import type { Registry } from '../../platform/registry.ts'
import type { Diff, Outcome, Patch, RemovalPlan, Worktree } from '../protocol.ts'
import type { Host } from './chats.ts'
import type { Context } from './context.ts'
import { applyChanges, copyOf, diffFolders, folderAt, type CopyOptions } from './copies.ts'
import { patch } from './git/merge.ts'
import type { Lifecycle } from './lifecycle.ts'
import { planRemoval } from './removal.ts'
import { describe, isUnclaimed, workFolder, type Tree } from './trees.ts'

/** `folder` is where its chat works: `path`, or the project's subfolder in it. */
export type Placed = Worktree & { folder: string; removed: boolean }
export type ReadyListener = (worktree: Placed, how: 'new' | 'copy' | 'restored') => void | Promise<void>

export interface Worktrees {
  /** Resolves when what a crash left half made is whole or gone. Until then `list` may lack it. */
  repaired: Promise<void>
  /** The worktree that holds a folder, from the moment that the folder is reserved. */
  at(folder: string): Placed | undefined
  /** Every worktree that has a branch, removed ones too, newest first. */
  list(): Placed[]
  /** Called each time a worktree has got its branch and all its files. No chat waits for the listener. */
  onReady(scope: Scope, listener: ReadyListener): void
  /** A new worktree with the commit, uncommitted files and included files of `from`. Create `chat` in its `folder`. */
  copy(from: string, options?: CopyOptions): Promise<Placed>
  /** What differs from one folder's working state to another's. Ignored files are left out. */
  diff(from: string, to: string): Promise<Diff>
  /** One file of a diff. `folder` is either of the two. */
  patch(folder: string, diff: Pick<Diff, 'from' | 'to'>, path: string): Promise<Patch>
  /** Writes the changes of `from` (for a copy: since it was made) to `to` as uncommitted edits, all or none. */
  apply(from: string, to: string, options?: { preview?: boolean }): Promise<Outcome>
  planRemoval(branch: string): Promise<RemovalPlan>
  /**
   * Refuses while a chat runs there. Without `force` it also refuses uncommitted work, terminals and the like; with
   * it, it saves the first and releases the desks of the others. The worktree comes back when its chat next works,
   * and also when the chat is merely opened, unless `reopen` is false.
   */
  remove(branch: string, options?: { force?: boolean; reopen?: boolean }): Promise<void>
  restore(branch: string): Promise<void>
}

export const placed = (tree: Tree): Placed => ({
  ...describe(tree),
  folder: workFolder(tree),
  removed: tree.record.state === 'removed',
})

export function treeNamed({ trees }: Context, branch: string): Tree {
  const tree = trees.get(branch)
  if (tree) return tree
  throw noWorktree(branch)
}

export function noWorktree(name: string): Failure {
  const short = name.slice(0, 200)
  return new Failure(404, 'no-worktree', { en: `There is no worktree for ${short}.`, zh: `找不到 ${short} 的工作树。` })
}

export function createWorktrees(
  context: Context,
  lifecycle: Lifecycle,
  { desks }: Host,
  ready: { listeners: Registry<ReadyListener>; announce(tree: Tree, how: 'copy'): void },
): Worktrees {
  const { trees } = context
  const ensureAt = async (...folders: string[]): Promise<void> => {
    for (const tree of folders.map((folder) => trees.at(folder))) if (tree) await lifecycle.ensure(tree)
  }
  return {
    repaired: lifecycle.repaired,
    at(folder) {
      const tree = trees.at(folder)
      return tree && placed(tree)
    },
    list: () => trees.all().flatMap((tree) => (isUnclaimed(tree) ? [] : placed(tree))),
    onReady: (scope, listener) => ready.listeners.add(scope, listener),
    async copy(from, options = {}) {
      await ensureAt(from)
      const tree = await copyOf(context, from, options)
      ready.announce(tree, 'copy')
      return placed(tree)
    },
    diff: (from, to) => ensureAt(from, to).then(() => diffFolders(context, from, to)),
    patch: async (folder, { from, to }, path) => patch((await folderAt(context, folder)).repo, from, to, path),
    apply: (from, to, options) => ensureAt(from, to).then(() => applyChanges(context, from, to, options?.preview)),
    planRemoval: async (branch) => planRemoval(context, treeNamed(context, branch)),
    async remove(branch, { force = false, reopen = true } = {}) {
      const tree = treeNamed(context, branch)
      const users = force ? await context.busyIn(tree.record.path) : []
      if (!users.some(({ by }) => by === 'chat'))
        for (const chat of new Set(users.map((user) => user.chat))) await desks.release(chat)
      await lifecycle.remove(tree, { force, reopen })
    },
    async restore(branch) {
      const tree = treeNamed(context, branch)
      tree.problem = undefined
      await lifecycle.ensure(tree)
    },
  }
}
