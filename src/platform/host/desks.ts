/** Knows each chat's project, folder and parent, and who still uses a folder. No feature works out lineage by itself. */
import type { Chat, ChatsPort } from '../../dsh/ports/host/chats.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import { Failure } from '../failure.ts'
import { createRegistry } from '../registry.ts'
import { isInside } from './safe-write.ts'

export const SIDE_CHAT_PREFIX = 'btw-'

export interface Desk {
  chat: string
  kind: 'chat' | 'fork' | 'subagent' | 'side'
  /** Where its tools work. */
  folder?: string
  /** The folder that the user opened: the main checkout for a chat in a worktree, otherwise `folder`. */
  project?: string
  parent?: string
  /** How many events at the start of its log are its parent's. */
  inherited: number
}

/** It is in DSH's list of chats, and works for no other. */
export const isListed = ({ kind }: Desk): boolean => kind === 'chat' || kind === 'fork'

/**
 * - `claimed`: something was done at the desk: a message was sent, or a feature called `claim`. It repeats.
 * - `forked`: a new fork, subagent or side chat was made from `parent`.
 * - `restored`: the chat is back in memory after a restart, or in use again after a release.
 * - `released`: the desk is being put away. Save its state and stop its processes; `release` waits for that.
 */
export type DeskEvent = 'claimed' | 'forked' | 'restored' | 'released'

export interface FolderUser {
  chat: string
  /** `chat` for the chat itself, otherwise what `use` was given. */
  by: string
  busy: boolean
}

export interface Desks {
  /** The desk of a chat that is in memory. */
  peek(chat: string): Desk | undefined
  find(chat: string): Promise<Desk | undefined>
  /** Rejects with a 404 failure if there is no such chat. */
  get(chat: string): Promise<Desk>
  list(): Promise<Desk[]>
  /** The desk itself, then each chat that it works for: a subagent's or side chat's parent, and so on. A fork works for nobody. */
  chain(chat: string): Promise<Desk[]>
  claim(chat: string): Promise<void>
  release(chat: string): Promise<void>
  /** Records that a terminal, kernel or the like works in a folder, until the result is called. */
  use(folder: string, user: { chat: string; by: string }): () => void
  /** The chats whose folder is this one or below it, and everything recorded there with `use`. */
  users(folder: string): Promise<FolderUser[]>
  /** The busy ones among `users`. They are all in memory, so no stored chat is read. */
  busy(folder: string): FolderUser[]
  on(scope: Scope, event: DeskEvent, listener: (desk: Desk) => void | Promise<void>): void
  /** Lets a feature that makes folders say which project each belongs to. */
  locateProjects(scope: Scope, projectOf: (folder: string) => string | undefined): void
  /** A side chat that is promoted in place keeps its id. This says which ids still belong to side chats. */
  confirmSideChats(scope: Scope, isSide: (chat: string) => boolean): void
}

function kindOf({ id, parent, subagent, inherited }: Chat, isSide: (chat: string) => boolean): Desk['kind'] {
  if (subagent) return 'subagent'
  if (id.startsWith(SIDE_CHAT_PREFIX) && isSide(id)) return 'side'
  return parent !== undefined || inherited > 0 ? 'fork' : 'chat'
}

export function createDesks(chats: ChatsPort, report: (error: unknown) => void): Desks {
  const listeners = createRegistry<{ event: DeskEvent; listener(desk: Desk): void | Promise<void> }>()
  const locators = createRegistry<(folder: string) => string | undefined>()
  const confirmers = createRegistry<(chat: string) => boolean>()
  const isSide = (chat: string): boolean => confirmers.get().every((confirm) => confirm(chat))
  const uses = new Set<{ folder: string; chat: string; by: string }>()
  const released = new Set<string>()

  function deskOf(chat: Chat): Desk {
    const { id, folder, parent, inherited } = chat
    const project =
      folder &&
      (locators
        .get()
        .map((locate) => locate(folder))
        .find(Boolean) ??
        folder)
    return { chat: id, kind: kindOf(chat, isSide), folder, project, parent, inherited }
  }

  /** Every listener starts synchronously, and runs even if another fails. */
  async function announce(event: DeskEvent, desk: Desk): Promise<void> {
    const results = await Promise.allSettled(
      listeners
        .get()
        .filter((entry) => entry.event === event)
        .map(async (entry) => entry.listener(desk)),
    )
    for (const result of results) if (result.status === 'rejected') throw result.reason
  }

  async function claim(desk: Desk): Promise<void> {
    if (released.delete(desk.chat)) await announce('restored', desk)
    await announce('claimed', desk)
  }

  chats.on('opened', ({ chat, how }) => {
    if (how === 'resumed') released.delete(chat.id)
    if (how === 'resumed' || kindOf(chat, isSide) !== 'chat')
      announce(how === 'resumed' ? 'restored' : 'forked', deskOf(chat)).catch(report)
  })
  chats.on('message', ({ chat, human }) => {
    if (human) claim(deskOf(chat)).catch(report)
  })
  chats.on('turn-start', ({ chat }) => void claim(deskOf(chat)).catch(report))

  const find = async (id: string): Promise<Desk | undefined> => {
    const chat = await chats.find(id)
    return chat && deskOf(chat)
  }
  const get = async (id: string): Promise<Desk> => {
    const desk = await find(id)
    if (desk) return desk
    throw new Failure(404, 'no-chat', { en: `There is no chat ${id}.`, zh: `找不到对话 ${id}。` })
  }

  function usersAmong(all: Chat[], folder: string): FolderUser[] {
    const there = all.filter((chat) => chat.folder !== undefined && isInside(folder, chat.folder))
    return [
      ...there.map(({ id }) => ({ chat: id, by: 'chat', busy: chats.isRunning(id) })),
      ...[...uses].filter((use) => isInside(folder, use.folder)).map(({ chat, by }) => ({ chat, by, busy: true })),
    ]
  }

  return {
    find,
    get,
    peek(id) {
      const chat = chats.live(id)
      return chat && deskOf(chat)
    },
    list: async () => (await chats.list()).map(deskOf),
    async chain(id) {
      const chain: Desk[] = []
      for (let desk = await find(id); desk;) {
        chain.push(desk)
        desk = desk.kind === 'fork' || desk.parent === undefined ? undefined : await find(desk.parent)
      }
      return chain
    },
    claim: async (id) => claim(await get(id)),
    async release(id) {
      const desk = await get(id)
      released.add(id)
      await announce('released', desk)
    },
    use(folder, user) {
      const entry = { folder, ...user }
      uses.add(entry)
      return () => void uses.delete(entry)
    },
    users: async (folder) => usersAmong(await chats.list(), folder),
    busy: (folder) => usersAmong(chats.allLive(), folder).filter(({ busy }) => busy),
    on: (scope, event, listener) => listeners.add(scope, { event, listener }),
    locateProjects: (scope, projectOf) => locators.add(scope, projectOf),
    confirmSideChats: (scope, confirm) => confirmers.add(scope, confirm),
  }
}
