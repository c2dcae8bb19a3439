/** From a reserved folder to a claimed worktree. The slow steps run while the user types. */
import { once } from 'node:events'
import type { Localized } from '../../platform/failure.ts'
import type { Context } from './context.ts'
import { createFetches } from './fetches.ts'
import { chooseBase, plainTip, readRefs, stampOf, tipOf, type Base, type Tip } from './git/base.ts'
import { isLinked } from './git/checkout.ts'
import { attach, headRef } from './git/folder.ts'
import { updateRef } from './git/refs.ts'
import { commitOf } from './git/repo.ts'
import { checkOut, holdsFiles, isTouched, moveTo, takeOver, vacate } from './spare.ts'
import { isUnclaimed, type Tree } from './trees.ts'
import { inTurn } from './turns.ts'

const FETCH_MAX_AGE_MS = 60_000
/** While the user types, a fetch is repeated early enough for the first message never to wait for one. */
const FETCH_WARM_AGE_MS = 30_000
const SPARE_IDLE_MS = 30 * 60_000

export interface Preparer {
  /** Gets a blank chat's checkout ready ahead of its first message. */
  warm(tree: Tree, opened: boolean): Promise<void>
  /** The part of `warm` that puts files in the folder, without waiting for the fetch. */
  stock(tree: Tree): Promise<void>
  /** Gives the worktree its files and its branch. */
  claim(tree: Tree): Promise<void>
  /** Deletes a spare checkout, or claims it if someone has changed it. */
  giveUp(tree: Tree): Promise<void>
  /** Gives up a spare checkout unless it is used soon. */
  expire(tree: Tree): void
}

export function createPreparer(context: Context, onClaimed: (tree: Tree, base?: Base) => void): Preparer {
  const { trees } = context
  const fetchSince = createFetches(context)
  const openedAt = new WeakMap<Tree, number>()
  const bases = new WeakMap<Tree, { wanted: string; base: Base }>()
  const firstGuess = new WeakMap<Base, string | undefined>()
  const tips = new WeakMap<Base, { stamp: string; tip: Tip }>()
  const claiming = new Set<Tree>()
  /** By project: the blank chat seen last, which is the one that gets the spare checkout. */
  const latest = new Map<string, Tree>()
  const timers = new Map<Tree, NodeJS.Timeout>()
  context.closing.addEventListener('abort', () => timers.forEach(clearTimeout))

  const isSpare = (tree: Tree): boolean => tree.record.state === 'spare' && !claiming.has(tree)
  const otherSpares = (tree: Tree): Tree[] =>
    trees.all().filter((other) => other !== tree && isSpare(other) && other.record.repo.root === tree.record.repo.root)

  async function baseOf(tree: Tree): Promise<Base> {
    const wanted = context.settings().baseBranch.trim()
    const known = bases.get(tree)
    if (known?.wanted === wanted) return known.base
    const refs = tree.refs ?? (await readRefs(tree.record.repo))
    const base = chooseBase(refs, wanted)
    tree.refs = undefined
    firstGuess.set(base, plainTip(refs, base))
    bases.set(tree, { wanted, base })
    return base
  }

  async function tipNow({ record }: Tree, base: Base): Promise<Tip> {
    const stamp = await stampOf(record.repo, base)
    const known = tips.get(base)
    const tip = known?.stamp === stamp ? known.tip : await tipOf(record.repo, base)
    tips.set(base, { stamp, tip })
    return tip
  }

  function startFetch(tree: Tree, base: Base, maxAge: number): Promise<Localized | undefined> {
    const since = Math.max(openedAt.get(tree) ?? tree.record.createdAt, Date.now() - maxAge)
    const fetched = fetchSince(tree.record.repo, base, since)
    context.background(fetched)
    return fetched
  }

  async function createBranch(tree: Tree, base?: Base): Promise<void> {
    const { folder, record } = tree
    const ref = `refs/heads/${record.branch}`
    const how = { from: '', why: 'branch: Created for a chat' }
    await updateRef(record.repo, ref, headRef(folder), how).catch(async (error: unknown) => {
      // An attempt that was cut short has made it already.
      if ((await commitOf(record.repo, ref)) !== record.baseSha) throw error
    })
    await attach(folder, record.branch)
    // The branch is what tells the next start that this was claimed, so the chat need not wait for the record.
    context.background(trees.update(tree, { state: 'claimed' }))
    onClaimed(tree, base)
  }

  /** Under the lock of `spare`: hands its checkout to `use` only if nobody has changed it. */
  function ifUntouched(spare: Tree, use: () => Promise<void>): Promise<void> {
    return trees.lock(spare, async () => {
      if (!isSpare(spare)) return
      if (!(await isLinked(spare.folder))) await trees.update(spare, { state: 'reserved' })
      else if (await isTouched(spare)) await createBranch(spare)
      else await use()
    })
  }

  /** Starts from the last known tip, so that the checkout and the fetch overlap. */
  async function ensureFiles(tree: Tree, base: Base, fetched: Promise<unknown>): Promise<void> {
    if (tree.record.state === 'moving') await vacate(context, tree)
    if (tree.record.state === 'spare' && !(await isLinked(tree.folder))) await trees.update(tree, { state: 'reserved' })
    const [spare] = otherSpares(tree)
    if (spare && tree.record.state === 'reserved' && !(await holdsFiles(tree.record.path)))
      await ifUntouched(spare, () => takeOver(context, tree, spare)).catch((error: unknown) =>
        context.background(Promise.reject(error)),
      )
    if (tree.record.state !== 'reserved') return
    const afterFetch = fetched.then(() => tipNow(tree, base))
    context.background(afterFetch)
    const commit = firstGuess.get(base) ?? (await tipNow(tree, base).catch(() => afterFetch)).sha
    await checkOut(context, tree, base.branch, commit)
  }

  async function catchUp(tree: Tree, base: Base, fetchNote?: Localized): Promise<void> {
    const tip = await tipNow(tree, base)
    if (tip.sha !== tree.record.baseSha && !(await isTouched(tree))) await moveTo(context, tree, tip.sha)
    const baseNotes = [fetchNote, tip.note].filter((note) => note !== undefined)
    tree.record = { ...tree.record, baseBranch: base.branch, baseNotes }
    trees.changed(tree)
  }

  const giveUp = (tree: Tree): Promise<void> => ifUntouched(tree, () => vacate(context, tree))

  function expire(tree: Tree): void {
    if (context.closing.aborted) return
    clearTimeout(timers.get(tree))
    const end = (): void => {
      timers.delete(tree)
      context.background(giveUp(tree))
    }
    timers.set(tree, setTimeout(end, SPARE_IDLE_MS).unref())
  }

  async function stock(tree: Tree): Promise<{ base: Base; fetched: Promise<Localized | undefined> }> {
    const { branch, repo } = tree.record
    latest.set(repo.root, tree)
    expire(tree)
    const base = await baseOf(tree)
    const fetched = startFetch(tree, base, FETCH_WARM_AGE_MS)
    await inTurn(`spare ${repo.root}`, async () => {
      if (latest.get(repo.root) !== tree || claiming.has(tree) || context.closing.aborted) return
      await trees.lock(tree, async () => trees.get(branch) && isUnclaimed(tree) && ensureFiles(tree, base, fetched))
      for (const other of otherSpares(tree)) await giveUp(other)
    })
    return { base, fetched }
  }

  return {
    async stock(tree) {
      await stock(tree)
    },
    giveUp,
    expire,
    async warm(tree, opened) {
      if (opened) openedAt.set(tree, Date.now())
      bases.delete(tree)
      const { base, fetched } = await stock(tree)
      const note = await fetched
      await trees.lock(tree, async () => isSpare(tree) && catchUp(tree, base, note))
    },
    async claim(tree) {
      claiming.add(tree)
      const saved = context.saveChat(tree.record.sessionId)
      try {
        const base = await baseOf(tree)
        const fetched = startFetch(tree, base, FETCH_MAX_AGE_MS)
        await trees.lock(tree, async () => {
          if (tree.problem) throw tree.problem
          if (!isUnclaimed(tree)) return
          await ensureFiles(tree, base, fetched)
          // Cancelling the wait for a slow remote goes on from the last known tip.
          const skipped = {
            en: 'The fetch was skipped, so this starts from the last known tip.',
            zh: '已跳过获取，因此从上次已知的位置开始。',
          }
          const note = await trees.step(tree, 'fetch', ({ signal }) =>
            Promise.race([fetched, once(signal, 'abort').then(() => skipped)]),
          )
          context.closing.throwIfAborted()
          await catchUp(tree, base, note)
          // Otherwise a crash could leave a branch whose chat DSH has never stored.
          await saved
          await createBranch(tree, base)
        })
        clearTimeout(timers.get(tree))
        timers.delete(tree)
      } finally {
        claiming.delete(tree)
      }
    },
  }
}
