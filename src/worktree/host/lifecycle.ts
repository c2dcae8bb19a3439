/** The one way to a usable worktree, whatever state it is in, and the one way to remove it. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { Failure } from '../../platform/failure.ts'
import type { Context } from './context.ts'
import type { Base } from './git/base.ts'
import { mainFolder } from './git/folder.ts'
import { copyIncluded } from './include.ts'
import { createPreparer, type Preparer } from './prepare.ts'
import { remove } from './removal.ts'
import { repair, sweep } from './repair.ts'
import { restore } from './restore.ts'
import { isUnclaimed, type Tree } from './trees.ts'
import { updateBase } from './update-base.ts'

/** Starting a process blocks the host for some milliseconds, which the first model request should not pay for. */
const AFTER_FIRST_REQUEST_MS = 100

export interface Lifecycle extends Pick<Preparer, 'giveUp' | 'stock'> {
  /** Resolves when what a crash left behind has been put right. */
  repaired: Promise<void>
  warm(tree: Tree, opened: boolean): void
  /** Whether it can be worked in now. It asks the disk, since anyone may delete the folder. */
  isReady(tree: Tree): boolean
  /** Claims or restores it. A failure stays on the tree, and rejects every call, until `problem` is cleared. */
  ensure(tree: Tree): Promise<void>
  isEnsuring(tree: Tree): boolean
  /** Resolves when every `ensure` under way has ended. */
  ensured(): Promise<unknown>
  /** What must end before a tool runs there, though the model need not wait for it. */
  finishing(tree: Tree): (() => Promise<void>) | undefined
  remove(tree: Tree, how: { force: boolean; reopen: boolean }): Promise<void>
}

export function createLifecycle(context: Context, onReady: (tree: Tree, how: 'new' | 'restored') => void): Lifecycle {
  const { trees } = context
  const ensuring = new Map<Tree, Promise<void>>()
  const finishing = new Map<Tree, () => Promise<void>>()
  const removing = new Set<Tree>()

  /** The user may have edited `.env` since the checkout was prepared. */
  async function refreshIncluded(tree: Tree): Promise<void> {
    const { repo, path, filledAt, fileNotes } = tree.record
    const notes = await copyIncluded(mainFolder(repo), path, filledAt).catch((error: unknown) => [
      Failure.from(error).text,
    ])
    const fresh = notes.filter((note) => !fileNotes.some(({ en }) => en === note.en))
    if (fresh.length > 0) await trees.update(tree, { fileNotes: [...fileNotes, ...fresh] })
  }

  function onClaimed(tree: Tree, base?: Base): void {
    let job: Promise<void> | undefined
    const finish = (): Promise<void> =>
      (job ??= trees
        .lock(tree, () => refreshIncluded(tree))
        .then(() => {
          onReady(tree, 'new')
          if (base) context.background(updateBase(context, tree, base))
        })
        .finally(() => finishing.delete(tree)))
    finishing.set(tree, finish)
    context.background(delay(AFTER_FIRST_REQUEST_MS).then(finish))
  }

  const preparer = createPreparer(context, onClaimed)
  const repaired = Promise.allSettled(
    trees.all().map((tree) => {
      const job = trees.lock(tree, async () => {
        await repair(context, tree)
        if (tree.record.state === 'spare') preparer.expire(tree)
      })
      context.background(job)
      return job
    }),
  ).then(() => context.background(sweep(context)))

  const isThere = ({ record, folder }: Tree): boolean =>
    record.state === 'claimed' && existsSync(join(folder.path, '.git')) && existsSync(folder.adminDir)
  const isReady = (tree: Tree): boolean => !removing.has(tree) && isThere(tree)

  async function makeReady(tree: Tree): Promise<void> {
    await repaired
    if (isUnclaimed(tree)) await preparer.claim(tree)
    if (isReady(tree)) return
    await trees.lock(tree, async () => {
      if (isThere(tree)) return
      await restore(context, tree)
      onReady(tree, 'restored')
    })
  }

  return {
    repaired,
    isReady,
    giveUp: (tree) => preparer.giveUp(tree),
    stock: (tree) => repaired.then(() => preparer.stock(tree)),
    ensured: () => Promise.allSettled(ensuring.values()),
    isEnsuring: (tree) => ensuring.has(tree),
    finishing: (tree) => finishing.get(tree),
    warm: (tree, opened) => context.background(repaired.then(() => preparer.warm(tree, opened))),
    async ensure(tree) {
      if (isReady(tree)) return
      if (tree.problem) throw tree.problem
      const job =
        ensuring.get(tree) ??
        makeReady(tree)
          .catch((error: unknown) => {
            throw (tree.problem = Failure.from(error))
          })
          .finally(() => {
            ensuring.delete(tree)
            trees.changed(tree)
          })
      if (!ensuring.has(tree)) context.background(job)
      ensuring.set(tree, job)
      return job
    },
    async remove(tree, how) {
      await finishing.get(tree)?.()
      await trees.lock(tree, async () => {
        if (tree.record.state !== 'claimed') return
        removing.add(tree)
        await remove(context, tree, how).finally(() => removing.delete(tree))
        trees.changed(tree)
      })
    },
  }
}
