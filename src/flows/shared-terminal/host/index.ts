/** The user shares a tab with the agent. Every chat always has the tools, so sharing changes no request's prefix. */
import * as z from 'zod'
import { defineFeature } from '../../../platform/host/feature.ts'
import { terminal } from '../../../terminal/host/index.ts'
import { lastingNotes } from '../../../platform/host/lasting-notes.ts'
import { api } from '../protocol.ts'
import type { Session } from './session.ts'
import { createShares } from './shares.ts'
import { nameOf } from './words.ts'

/** No more than a person can check on an approval card. */
const MAX_TYPED = 2000

export const sharedTerminal = defineFeature({
  id: 'shared-terminal',
  uses: { terminal },
  ports: ['approval', 'delivery'],
  async start({ scope, store, desks, chats, prompt, transport, uses, ports: { approval, delivery }, report }) {
    const tell = await lastingNotes(store, delivery, 'shared-terminal')
    let loading: Promise<Session> | undefined
    const shares = createShares({ store, desks, terminals: uses.terminal }, (chat) => {
      served.changed('shared', chat)
      loading?.then(async (loaded) => loaded.keepOnly(chat, await shares.idsOf(chat))).catch(report)
    })
    const session = (): Promise<Session> =>
      (loading ??= import('./session.ts').then(
        ({ Session }) => new Session({ scope, shares, chats, approval, report }),
      ))
    uses.terminal.onChange(scope, (chat) => void shares.prune(chat).catch(report))
    chats.on('closed', ({ chat }) => void loading?.then((loaded) => loaded.forget(chat.id), report))

    const served = transport.serve(api, {
      shared: { read: (chat) => shares.idsOf(chat) },
      async share({ chat, tab: id, shared }) {
        const tab = await shares.set(chat, id, shared)
        if (!tab) return
        const summary = `The user ${shared ? 'shared' : 'stopped sharing'} terminal ${nameOf(tab)}.`
        await tell(chat, shared ? `${summary} See read_terminal.` : summary)
      },
    })

    prompt.tool({
      name: 'read_terminal',
      description:
        'List the terminal tabs the user shared, or read the last lines of one. ' +
        'wait_for first waits, up to seconds, for a regex in output you have not read.',
      input: z.object({
        tab: z.int().optional(),
        lines: z.int().min(1).optional(),
        wait_for: z.string().max(1000).optional(),
        seconds: z.number().min(0).max(600).optional(),
      }),
      run: async (request, call) => (await session()).read(request, call),
    })
    prompt.tool({
      name: 'type_in_terminal',
      description: 'Type into a shared tab, if the user approves. End text with a newline to press Enter.',
      input: z.object({ tab: z.int(), text: z.string().min(1).max(MAX_TYPED) }),
      run: async (request, call) => (await session()).type(request, call),
    })
  },
})
