/** What the chip and the list show. Records are sent at once; whatever needs git or the disk follows. */
import { setTimeout as delay } from 'node:timers/promises'
import PQueue from 'p-queue'
import type { Scope } from '../../dsh/ports/scope.ts'
import { Failure, type Localized } from '../../platform/failure.ts'
import type { Desk } from '../../platform/host/desks.ts'
import type { Changes, ChatView, Row, WorktreeView } from '../protocol.ts'
import type { Chats } from './chats.ts'
import type { Context } from './context.ts'
import { diskUse } from './disk.ts'
import { dirtyPaths, mainFolder } from './git/folder.ts'
import type { Lifecycle } from './lifecycle.ts'
import { projectAt } from './reserve.ts'
import { changesOf } from './status.ts'
import { describe, isUnclaimed, type Tree } from './trees.ts'

const REFRESH_PAUSE_MS = 3000

interface Facts {
  changes?: Changes
  leftBehind?: number
  bytes?: number
  busy?: boolean
}

export interface Views {
  chat(desk: Desk): Promise<ChatView>
  list(): Row[]
  /** Reads again what changed in a worktree and, with `project`, in the project's own checkout. */
  refresh(tree: Tree, project?: boolean): void
  /** The same after a pause, so that a run of quick tools costs one reading. */
  refreshSoon(tree: Tree): void
  /** Works out the status of every worktree, then its size, for as long as `scope` is open. */
  survey(scope: Scope): void
}

export function createViews(context: Context, lifecycle: Lifecycle, chats: Chats): Views {
  const { trees } = context
  const known = new WeakMap<Tree, Facts>()
  const queue = new PQueue({ concurrency: 2 })
  const soon = new Set<Tree>()
  const queued = new Map<Tree, { project: boolean }>()

  function learn(tree: Tree, facts: Facts): void {
    known.set(tree, { ...known.get(tree), ...facts })
    trees.changed(tree)
  }

  function viewOf(tree: Tree): WorktreeView {
    const { record, progress, problem } = tree
    const present = lifecycle.isReady(tree) || progress ? 'ready' : 'missing'
    const state = isUnclaimed(tree) ? 'blank' : record.state === 'removed' ? 'removed' : present
    return {
      ...describe(tree),
      state,
      progress,
      notes: [...record.baseNotes, ...record.fileNotes],
      problem: problem?.text,
      saved: record.saved?.paths.length,
      changes: state === 'ready' ? known.get(tree)?.changes : undefined,
    }
  }

  function refresh(tree: Tree, project = false): void {
    const waiting = queued.get(tree)
    if (waiting) waiting.project ||= project
    if (waiting) return
    const wanted = { project }
    queued.set(tree, wanted)
    const job = async (): Promise<void> => {
      queued.delete(tree)
      if (context.closing.aborted) return
      if (wanted.project) learn(tree, { leftBehind: (await dirtyPaths(mainFolder(tree.record.repo))).length })
      if (lifecycle.isReady(tree)) learn(tree, { changes: await changesOf(tree) })
    }
    context.background(queue.add(job, { priority: 1 }))
  }

  const whyNot = (folder: string): Promise<Localized | undefined> =>
    projectAt(context, folder).then(
      () => undefined,
      (error: unknown) => Failure.from(error).text,
    )

  const listed = (): Tree[] => trees.all().filter((tree) => !isUnclaimed(tree))

  return {
    refresh,
    refreshSoon(tree) {
      if (soon.has(tree)) return
      soon.add(tree)
      const pause = delay(REFRESH_PAUSE_MS, undefined, { signal: context.closing })
      pause.then(
        () => soon.delete(tree) && refresh(tree),
        () => {},
      )
    },
    async chat(desk) {
      const preferred = context.settings().newChats
      const tree = chats.treeOf(desk)
      const stranded = chats.strandedBy(desk.chat)?.text
      if (!tree) return { preferred, stranded, unavailable: await whyNot(desk.folder ?? '') }
      // After applying, the project's uncommitted edits are the worktree's own.
      const leftBehind = tree.record.copiedIn || tree.record.shared ? undefined : known.get(tree)?.leftBehind
      return { preferred, worktree: { ...viewOf(tree), leftBehind } }
    },
    list: () =>
      listed().map((tree) => {
        const view = viewOf(tree)
        const { bytes, busy } = view.state === 'ready' ? (known.get(tree) ?? {}) : {}
        return { ...view, bytes, busy }
      }),
    survey(scope) {
      const signal = AbortSignal.any([scope.signal, context.closing])
      const each = (priority: number, read: (tree: Tree) => Promise<Facts>): void => {
        for (const tree of listed()) {
          const job = async (): Promise<void> => {
            if (!signal.aborted && lifecycle.isReady(tree)) learn(tree, await read(tree))
          }
          context.background(queue.add(job, { priority }))
        }
      }
      each(0, async (tree) => ({
        changes: await changesOf(tree),
        busy: (await context.busyIn(tree.record.path)).length > 0,
      }))
      each(-1, async (tree) => ({ bytes: await diskUse(tree.record.path, signal) }))
    },
  }
}
