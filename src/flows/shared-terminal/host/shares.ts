/** Which tabs the user has shared, and which chats may see them. */
import * as z from 'zod'
import { Failure } from '../../../platform/failure.ts'
import type { Desks } from '../../../platform/host/desks.ts'
import type { Store } from '../../../platform/host/store.ts'
import type { Terminals, TerminalTab } from '../../../terminal/host/types.ts'

const CLOSED = { en: 'This terminal has been closed.', zh: '此终端已关闭。' }

export interface Shares {
  idsOf(chat: string): Promise<string[]>
  /** Gives the tab if this changed anything. */
  set(chat: string, id: string, shared: boolean): Promise<TerminalTab | undefined>
  /** Forgets the tabs that were closed. */
  prune(chat: string): Promise<void>
  /** What an agent sees: its chat's shared tabs, or those of the chat that it works for in the same folder. */
  seenBy(chat: string): Promise<TerminalTab[]>
}

export function createShares(
  { store, desks, terminals }: { store: Store; desks: Desks; terminals: Terminals },
  changed: (chat: string) => void,
): Shares {
  const stored = store.collection({ name: 'shared-terminals', version: 1, schema: z.array(z.string()) })
  const loaded = new Map<string, Promise<Set<string>>>()

  function load(chat: string): Promise<Set<string>> {
    const ids = loaded.get(chat) ?? stored.get(chat).then((list) => new Set(list))
    loaded.set(chat, ids)
    return ids
  }

  function save(chat: string, ids: Set<string>): Promise<void> {
    changed(chat)
    return ids.size > 0 ? stored.put(chat, [...ids]) : stored.delete(chat)
  }

  return {
    idsOf: async (chat) => [...(await load(chat))],
    async set(chat, id, shared) {
      const [ids, tabs] = await Promise.all([load(chat), terminals.tabs(chat)])
      const tab = tabs.find(({ info }) => info.id === id)
      if (!tab) throw new Failure(404, 'no-tab', CLOSED)
      if (ids.has(id) === shared) return undefined
      if (shared) ids.add(id)
      else ids.delete(id)
      await save(chat, ids)
      return tab
    },
    async prune(chat) {
      const [ids, tabs] = await Promise.all([load(chat), terminals.tabs(chat)])
      const closed = [...ids].filter((id) => !tabs.some(({ info }) => info.id === id))
      for (const id of closed) ids.delete(id)
      if (closed.length > 0) await save(chat, ids)
    },
    async seenBy(chat) {
      const chain = await desks.chain(chat)
      for (const desk of chain) {
        if (desk.folder !== chain[0]?.folder) break
        const ids = await load(desk.chat)
        if (ids.size > 0) return (await terminals.tabs(desk.chat)).filter(({ info }) => ids.has(info.id))
      }
      return []
    },
  }
}
