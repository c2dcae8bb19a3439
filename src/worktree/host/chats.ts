/** Joins worktrees to chats: a folder for each new chat, a wait before it works, and the choices when that fails. */
import type { ChatsPort } from '../../dsh/ports/host/chats.ts'
import type { Placement, PlacementPort } from '../../dsh/ports/host/placement.ts'
import type { Passage, TurnGatePort, Wait } from '../../dsh/ports/host/turn-gate.ts'
import { Failure } from '../../platform/failure.ts'
import type { Desk, Desks } from '../../platform/host/desks.ts'
import type { Context } from './context.ts'
import type { Lifecycle } from './lifecycle.ts'
import { discard } from './repair.ts'
import { projectAt, reserve, type Project } from './reserve.ts'
import { loadStranded } from './stranded.ts'
import { cancelled, isUnclaimed, workFolder, type Tree } from './trees.ts'
import { inTurn } from './turns.ts'

export interface Host {
  chats: ChatsPort
  desks: Desks
  placement: PlacementPort
  turnGate: TurnGatePort
  /** What the page shows for this chat has changed. */
  chatChanged(chat: string): void
  /** A tool is about to run in this worktree. */
  working(tree: Tree): void
}

type Seat = Pick<Desk, 'chat' | 'folder'>

export interface Chats {
  treeOf(seat: Seat): Tree | undefined
  /** Why a chat that should have had a worktree has not even a folder for one. */
  strandedBy(chat: string): Failure | undefined
  /** The project at `folder`, if a new chat there would get a worktree. Rejects if git cannot tell. */
  wantedAt(folder: string): Promise<Project | undefined>
  /** Makes the chat's worktree usable and the chat's own. */
  enter(seat: Seat): Promise<void>
  attend(chat: string, why: 'opened' | 'focused' | 'typing'): Promise<void>
  /** Both send the messages that wait, and give the chat in which they run. */
  retry(chat: string): Promise<string>
  useProject(chat: string): Promise<string>
}

/** The reasons for which a chat works as in stock DSH, unasked. */
const NO_PROJECT = new Set(['not-a-repository', 'no-commit', 'not-tracked', 'git-missing'])
const INTERRUPTED = { en: 'DSH stopped before the worktree was ready.', zh: 'DSH 在工作树就绪前已停止。' }

export async function joinChats(context: Context, lifecycle: Lifecycle, host: Host): Promise<Chats> {
  const { trees } = context
  const { chats, desks, placement, turnGate } = host
  const stranded = await loadStranded(context)
  /** On a host that moves chats: those that the user has sent to the main checkout. */
  const declined = new Set<string>()

  function treeOf({ chat, folder }: Seat): Tree | undefined {
    const inside = trees.at(folder)
    if (inside || !placement.movable || declined.has(chat)) return inside
    const own = trees.all().find((tree) => tree.record.sessionId === chat)
    return own && isUnclaimed(own) && !context.settings().newChats ? undefined : own
  }

  async function wantedAt(folder: string): Promise<Project | undefined> {
    if (!context.settings().newChats || trees.at(folder)) return undefined
    return projectAt(context, folder).catch((error: unknown) => {
      if (NO_PROJECT.has(Failure.from(error).code)) return undefined
      throw error
    })
  }

  async function place(folder: string): Promise<Placement | undefined> {
    try {
      const project = await wantedAt(folder)
      if (!project) return undefined
      const tree = await reserve(context, project, null)
      lifecycle.warm(tree, false)
      const settle = async (chat?: string): Promise<void> => {
        if (chat) return trees.update(tree, { sessionId: chat })
        context.background(lifecycle.giveUp(tree).then(() => discard(context, tree)))
      }
      return { folder: workFolder(tree), settle }
    } catch (error) {
      // The page shows nothing when creating a chat fails. So the chat is made, and held until the user has chosen.
      const settle = async (chat?: string): Promise<void> => {
        if (chat) await stranded.set(chat, Failure.from(error))
      }
      return { folder, settle }
    }
  }

  async function enter(seat: Seat): Promise<void> {
    const tree = treeOf(seat)
    if (!tree) return
    await lifecycle.ensure(tree)
    if (trees.at(seat.folder) === tree || (await placement.move(seat.chat, workFolder(tree)))) return
    // Something else has given the chat a folder already, and a chat never gets two worktrees.
    await disown(seat.chat, tree)
    await lifecycle.remove(tree, { force: false, reopen: false })
  }

  async function disown(chat: string, tree?: Tree): Promise<void> {
    declined.add(chat)
    if (tree) await trees.update(tree, { sessionId: null })
  }

  /** For a host that did not ask when it created the chat, or whose user has switched worktrees on since. */
  async function placeLate({ chat, folder }: Seat): Promise<void> {
    await inTurn(`place ${chat}`, async () => {
      if (!folder || treeOf({ chat, folder }) || declined.has(chat)) return
      await (await place(folder))?.settle(chat)
      host.chatChanged(chat)
    })
  }

  function stoppable(seat: Seat, job: () => Promise<void>): Wait {
    return (signal) =>
      new Promise((resolve, reject) => {
        const stop = (): void => {
          const tree = treeOf(seat)
          if (tree && !lifecycle.isReady(tree)) {
            tree.problem = cancelled()
            tree.cancel?.()
            trees.changed(tree)
          }
          reject(cancelled())
        }
        signal.addEventListener('abort', stop)
        void job()
          .then(resolve, reject)
          .finally(() => signal.removeEventListener('abort', stop))
      })
  }

  function check(passage: Passage): Wait | undefined {
    if (passage.before === 'completion') {
      const own = trees.at(passage.folder)
      if (!own || !isUnclaimed(own) || own.record.state === 'spare') return undefined
      return () => (lifecycle.isEnsuring(own) ? lifecycle.ensure(own) : lifecycle.stock(own))
    }
    const failure = stranded.get(passage.chat)
    if (failure) return () => Promise.reject(failure)
    const tree = treeOf(passage)
    if (!tree) {
      if (!passage.fresh || !placement.movable) return undefined
      return stoppable(passage, () => placeLate(passage).then(() => enter(passage)))
    }
    if (passage.before === 'message' && tree.problem) {
      tree.problem = undefined
      trees.changed(tree)
    }
    if (passage.before === 'tool') host.working(tree)
    if (lifecycle.isReady(tree) && trees.at(passage.folder) === tree)
      return passage.before === 'tool' ? lifecycle.finishing(tree) : undefined
    return stoppable(passage, () => enter(passage))
  }

  async function startOver(desk: Desk, plain: boolean): Promise<string> {
    const next = await placement.start(desk.project ?? '', { plain })
    await placement.carry(desk.chat, next)
    await turnGate.resume(desk.chat, next)
    return next
  }

  async function resume(chat: string): Promise<string> {
    await stranded.delete(chat)
    host.chatChanged(chat)
    await turnGate.resume(chat)
    return chat
  }

  placement.onNewChat(place)
  turnGate.hold(check)

  return {
    treeOf,
    wantedAt,
    enter,
    strandedBy: (chat) => stranded.get(chat),
    async attend(chat, why) {
      const desk = await desks.get(chat)
      if (placement.movable && why === 'typing') await placeLate(desk)
      const tree = treeOf(desk)
      if (!tree || tree.problem || lifecycle.isEnsuring(tree)) return
      if (isUnclaimed(tree)) {
        await chats.load(chat)
        if (turnGate.hasQueued(chat) && !lifecycle.isEnsuring(tree))
          tree.problem = new Failure(409, 'stopped', INTERRUPTED)
        else if (context.settings().newChats) lifecycle.warm(tree, why === 'opened')
        trees.changed(tree)
      } else if (why === 'opened' && !lifecycle.isReady(tree) && tree.record.saved?.reopen !== false) {
        await enter(desk)
        await desks.claim(chat)
      }
    },
    async retry(chat) {
      const desk = await desks.get(chat)
      const tree = treeOf(desk)
      if (!tree) {
        if (!placement.movable) return startOver(desk, false)
        await stranded.delete(chat)
        await placeLate(desk)
        if (stranded.get(chat)) return chat
      } else tree.problem = undefined
      await enter(desk)
      return resume(chat)
    },
    async useProject(chat) {
      const desk = await desks.get(chat)
      if (trees.at(desk.folder) && !(await placement.move(chat, desk.project ?? ''))) return startOver(desk, true)
      await disown(chat, treeOf(desk))
      return resume(chat)
    },
  }
}
