/** A side chat of a PTC chat starts with a copy of its parent's REPL variables. */
import { defineFeature } from '../platform/host/feature.ts'
import { repl } from '../repl/host/index.ts'
import { sideChat } from '../side-chat/host/index.ts'

const NOT_COPIED = "The main chat's REPL variables could not be copied. Define what you need again."

export const sideChatVariables = defineFeature({
  id: 'side-chat-variables',
  uses: { repl, sideChat },
  ports: ['codeRunner', 'turnGate'],
  start({ scope, desks, uses, ports: { codeRunner, turnGate }, chats, report }) {
    const copies = new Map<string, Promise<void>>()

    async function copy(parent: string, side: string): Promise<void> {
      try {
        await uses.repl.copyVariables(parent, side)
      } catch (error) {
        report(error)
        await chats.note(side, { text: NOT_COPIED, summary: NOT_COPIED })
      }
    }

    desks.on(scope, 'forked', ({ chat, kind, parent }) => {
      if (kind !== 'side' || parent === undefined || !codeRunner.writesCells(parent)) return
      const copying = copy(parent, chat).finally(() => copies.delete(chat))
      copies.set(chat, copying)
      return copying
    })

    // The composer opens and the model starts thinking at once. Only a tool has to wait for the copy.
    turnGate.hold(({ chat, before }) => {
      const copying = before === 'tool' ? copies.get(chat) : undefined
      return copying && (() => copying)
    })
  },
})
