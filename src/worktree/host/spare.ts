/** The checkout of a chat that has not begun: making it, passing it on, bringing it up to date, giving it up. */
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { gitRecords } from '../../platform/host/git.ts'
import type { Context } from './context.ts'
import { erase, namesIn, touchedSince, walk } from './disk.ts'
import { furnish, settle } from './furnish.ts'
import { advance, fill, handOver, register, unregister } from './git/checkout.ts'
import { usesOwnFilters } from './git/filters.ts'
import { dirtyPaths, headOf, mainFolder, unwatchedPaths, withIndex } from './git/folder.ts'
import { emptySubmodules } from './git/submodules.ts'
import { sortIgnored } from './include.ts'
import { workFolder, type Tree } from './trees.ts'

export async function holdsFiles(path: string): Promise<boolean> {
  for await (const [, stats] of walk(path)) if (!stats.isDirectory()) return true
  return false
}

/** Whether anyone has changed anything in a spare checkout, ignored files included. */
export async function isTouched({ folder, record }: Tree): Promise<boolean> {
  const [head, dirty, { submodules }, others] = await Promise.all([
    headOf(folder),
    dirtyPaths(folder),
    unwatchedPaths(folder),
    withIndex(folder, (index) => gitRecords(['ls-files', '-z', '--others'], index.options())),
  ])
  if (head !== record.baseSha || dirty.length > 0) return true
  for (const path of [...submodules, ...others])
    if (await touchedSince(join(folder.path, path), record.filledAt)) return true
  return false
}

/** Back to an empty folder. Only for files that nobody has touched. */
export async function vacate({ trees }: Context, tree: Tree): Promise<void> {
  await trees.update(tree, { state: 'moving' })
  await unregister(tree.folder)
  for (const name of await namesIn(tree.record.path)) await erase(join(tree.record.path, name))
  await mkdir(workFolder(tree), { recursive: true })
  await trees.update(tree, { state: 'reserved' })
}

/** Runs a change of untouched files so that a failure or a crash leaves no half of it. */
async function whileMoving(context: Context, tree: Tree, change: () => Promise<void>): Promise<void> {
  await context.trees.update(tree, { state: 'moving' })
  try {
    await change()
  } catch (error) {
    await vacate(context, tree).catch(() => {})
    throw error
  }
}

export async function checkOut(context: Context, tree: Tree, baseBranch: string, commit: string): Promise<void> {
  const { trees } = context
  tree.record = { ...tree.record, baseBranch, baseSha: commit }
  const hadFiles = await holdsFiles(tree.record.path)
  const job = (): Promise<void> =>
    trees.step(tree, 'checkout', async (work) => {
      let included: string[] | undefined
      const meanwhile = async (): Promise<void> => {
        await register(tree.folder, commit)
        included = (await sortIgnored(mainFolder(tree.record.repo))).included
      }
      const fileNotes = await fill(tree.folder, commit, { ...work, meanwhile }, (staged) =>
        furnish(context, tree, staged, { commit, trusted: true, signal: work.signal, included }),
      )
      // Syncing a record to a disk that has just been given a checkout is slow, and a message may be waiting.
      context.background(trees.update(tree, { state: 'spare', fileNotes, filledAt: hadFiles ? 0 : Date.now() }))
      await settle(context, tree.folder, !hadFiles && (await usesOwnFilters(tree.folder)))
    })
  await (hadFiles ? job() : whileMoving(context, tree, job))
}

export async function takeOver(context: Context, tree: Tree, spare: Tree): Promise<void> {
  const { baseBranch, baseSha, fileNotes } = spare.record
  await whileMoving(context, tree, async () => {
    await context.trees.update(spare, { state: 'moving' })
    await handOver(spare.folder, tree.folder).finally(() => vacate(context, spare))
    await context.trees.update(tree, { state: 'spare', baseBranch, baseSha, fileNotes, filledAt: Date.now() })
  })
  await settle(context, tree.folder, await usesOwnFilters(tree.folder))
}

export async function moveTo(context: Context, tree: Tree, commit: string): Promise<void> {
  const { folder, record } = tree
  await whileMoving(context, tree, () =>
    context.trees.step(tree, 'checkout', async (work) => {
      await emptySubmodules(folder.path, (await unwatchedPaths(folder)).submodules)
      await advance(folder, record.baseSha, commit, work)
      const fileNotes = await furnish(context, tree, folder, { commit, trusted: true, signal: work.signal })
      await context.trees.update(tree, { state: 'spare', baseSha: commit, fileNotes, filledAt: Date.now() })
    }),
  )
  await settle(context, tree.folder, await usesOwnFilters(tree.folder))
}
