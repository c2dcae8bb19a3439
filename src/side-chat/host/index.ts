/** Side chats on the host. */
import { randomUUID } from 'node:crypto'
import type { Scope } from '../../dsh/ports/scope.ts'
import { defineFeature } from '../../platform/host/feature.ts'
import { createRegistry } from '../../platform/registry.ts'
import { sideChatApi, type SideChat } from '../protocol.ts'
import { sideChatSettings } from '../settings.ts'
import { createExchange, fromSide } from './exchange.ts'
import { createLifecycle, type SideChatOptions } from './lifecycle.ts'
import { loadRecords, type SideRecord } from './records.ts'
import { watchSteps } from './steps.ts'
import { addTools } from './tools.ts'

export interface SideChats {
  /** `chat` is the parent or one of its side chats. `message` is sent as the user's. */
  create(chat: string, options?: SideChatOptions & { message?: string }): Promise<SideChat>
  /** Undefined unless it is a side chat, open or closed. */
  get(id: string): SideChat | undefined
  /** Open and closed, oldest first. */
  list(parent: string): SideChat[]
  /** Stops it, releases its desk, and resolves when both are done. */
  close(id: string): Promise<void>
  reopen(id: string): Promise<SideChat>
  /** Ends its turn and its jobs, and leaves it open. */
  stop(id: string): Promise<void>
  /** Calls back when any of a parent's side chats is made, closed, reopened, promoted or otherwise changed. */
  onChange(scope: Scope, listener: (parent: string) => void): void
}

function viewOf({ id, parent, title, kind, state, unread, start }: SideRecord): SideChat {
  return { id, parent, title, kind, open: state === 'open', unread, start }
}

export const sideChat = defineFeature({
  id: 'side-chat',
  settings: sideChatSettings,
  ports: ['childChats', 'chatLog', 'delivery', 'approval', 'commands'],
  async start(platform): Promise<SideChats> {
    const { scope, ports, store, settings, transport, desks } = platform
    const { childChats, delivery, commands } = ports
    const listeners = createRegistry<(parent: string) => void>()
    const records = await loadRecords(store, (parent) => listeners.get().forEach((listener) => listener(parent)))
    const needs = { ...platform, ...ports, records }
    const sides = createLifecycle({ ...needs, context: () => settings.get().context })
    desks.confirmSideChats(scope, (id) => sides.has(id))
    addTools({ ...needs, sides, send: createExchange({ ...needs, sides }) })
    watchSteps(needs)
    childChats.keepModelLocal((chat) => records.get(chat) !== undefined)
    // With the feature off, nothing could show or stop a hidden chat.
    scope.defer(async () => {
      await Promise.all(records.all().map(({ id }) => childChats.stop(id)))
    })

    const shown = (found: SideRecord[]): SideChat[] => found.filter(({ state }) => state !== 'promoted').map(viewOf)
    const say = (id: string, text: string): Promise<boolean> => delivery.send(id, { key: randomUUID(), text })
    const api: SideChats = {
      async create(chat, { message, ...options } = {}) {
        const { id } = await sides.create(chat, options)
        if (message) await say(id, message)
        return viewOf(sides.get(id))
      },
      get: (id) => shown([records.get(id) ?? []].flat())[0],
      list: (parent) => shown(records.of(parent)),
      close: (id) => sides.close(id),
      reopen: async (id) => viewOf(await sides.reopen(id)),
      stop: async (id) => childChats.stop(sides.get(id).id),
      onChange: (owner, listener) => listeners.add(owner, listener),
    }

    const served = transport.serve(sideChatApi, {
      list: { read: (parent) => api.list(parent) },
      open: async ({ chat }) => viewOf(await sides.latestOrNew(chat)),
      create: ({ chat }) => api.create(chat),
      close: ({ id }) => api.close(id),
      reopen: ({ id }) => api.reopen(id),
      seen: ({ id }) => records.update(sides.get(id).id, { unread: false }),
      async handOver({ id, text, key }) {
        await delivery.send(sides.getOpen(id).parent, { key, text: fromSide(id, text) })
      },
      promote: ({ id }) => sides.promote(id),
    })
    api.onChange(scope, (parent) => served.changed('list', parent))

    for (const name of ['btw', 'side']) {
      commands.add({
        name,
        description: { en: 'Ask in a side chat, without disturbing this one', zh: '在侧边对话中提问，不打扰当前对话' },
        hint: { en: '[question]', zh: '[问题]' },
        async run({ chat, text }) {
          const { id } = await sides.latestOrNew(chat)
          if (text) await say(id, text)
          return text || id
        },
      })
    }
    return api
  },
})
