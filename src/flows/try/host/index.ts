/** `/try`: a side chat with a worktree of its own, whose changes the user adopts or discards. */
import type { Scope } from '../../../dsh/ports/scope.ts'
import { files } from '../../../files/host/index.ts'
import { defineFeature } from '../../../platform/host/feature.ts'
import { createRegistry } from '../../../platform/registry.ts'
import { sideChat } from '../../../side-chat/host/index.ts'
import { titleFrom } from '../../../side-chat/host/title.ts'
import { worktree } from '../../../worktree/host/index.ts'
import { cancelled } from '../../../worktree/host/trees.ts'
import { lastingNotes } from '../../../platform/host/lasting-notes.ts'
import { api } from '../protocol.ts'
import { outcomeCalls, type Witness } from './outcome.ts'
import { loadRecords } from './records.ts'
import { settle, startAttempt } from './start.ts'

const attempts = defineFeature({
  id: 'try',
  uses: { worktree, sideChat },
  ports: ['commands', 'chatLog', 'delivery'],
  async start({ scope, ports, uses, store, transport, chats, desks, report }) {
    const records = await loadRecords(store, () => served.changed('attempt'))
    const needs = { ...uses, records, desks, report, chatLog: ports.chatLog }
    const witnesses = createRegistry<Witness>()
    const tell = await lastingNotes(store, ports.delivery, 'try')
    const starting = new Set<{ chat: string; stop: AbortController }>()

    const served = transport.serve(api, {
      ...outcomeCalls({ ...needs, chats, tell }, (chat, adopt) => witnesses.get()[0]?.(chat, adopt) ?? adopt()),
      attempt: {
        read(key) {
          const { id, parent, branch, adopted } = records.find(key) ?? {}
          return id && parent && branch && uses.sideChat.get(id) ? { id, parent, branch, adopted: !!adopted } : null
        },
      },
      starting: { read: (chat) => [...starting].some((each) => each.chat === chat) },
      cancel({ chat }) {
        for (const each of starting) if (each.chat === chat) each.stop.abort(cancelled())
      },
    })

    ports.commands.add({
      name: 'try',
      description: {
        en: 'Try another way, in a side chat with its own copy of the files',
        zh: '在拥有独立文件副本的侧边对话中尝试另一种做法',
      },
      hint: { en: '<instruction>', zh: '<指令>' },
      async run({ chat, text, signal }) {
        const entry = { chat: uses.sideChat.get(chat)?.parent ?? chat, stop: new AbortController() }
        starting.add(entry)
        served.changed('starting', entry.chat)
        try {
          const id = await startAttempt(needs, chat, text, AbortSignal.any([signal, entry.stop.signal, scope.signal]))
          // The page finds the side chat by the id at the end.
          return `${titleFrom(text) ?? ''} (${id})`
        } finally {
          starting.delete(entry)
          served.changed('starting', entry.chat)
        }
      },
    })

    // Reopening a discarded attempt's side chat is what restores it.
    uses.sideChat.onChange(scope, () => {
      for (const { id, branch, discarded } of records.all()) {
        if (!discarded || !id || !uses.sideChat.get(id)?.open) continue
        Promise.all([records.update(branch, { discarded: false }), desks.claim(id)]).catch(report)
      }
    })
    for (const record of records.all())
      if (!record.id) uses.worktree.repaired.then(() => settle(needs, record)).catch(report)

    return { witness: (owner: Scope, witness: Witness) => witnesses.add(owner, witness) }
  },
})

/** What is adopted joins the parent's changed files, where it can be reverted. */
const inFiles = defineFeature({
  id: 'try-files',
  uses: { attempts, files },
  start({ scope, uses }) {
    uses.attempts.witness(scope, (chat, adopt) => uses.files.track(chat, adopt))
  },
})

export const tryAnotherWay = [attempts, inFiles]
