/** The agents' tools. Every chat has all three, so each checks who is calling. */
import * as z from 'zod'
import type { ChatLogPort } from '../../dsh/ports/host/chat-log.ts'
import type { ChatsPort } from '../../dsh/ports/host/chats.ts'
import type { Prompt } from '../../platform/host/prompt.ts'
import { messageText } from '../protocol.ts'
import { describe, excerpt, matching, said, type Budget } from './excerpt.ts'
import type { Send } from './exchange.ts'
import type { Lifecycle } from './lifecycle.ts'
import type { Records, SideRecord } from './records.ts'

const READ: Budget = { total: 20_000, message: 12_000, tool: 400 }
const FOUND: Budget = { total: 20_000, message: 1200, tool: 1200 }
const AROUND_MATCH = 400

export interface ToolNeeds {
  prompt: Prompt
  records: Records
  sides: Lifecycle
  chats: Pick<ChatsPort, 'isRunning'>
  chatLog: ChatLogPort
  send: Send
}

export function addTools({ prompt, records, sides, chats, chatLog, send }: ToolNeeds): void {
  const sidesOf = (chat: string): SideRecord[] => records.of(chat).filter((side) => side.state !== 'promoted')

  /** Another parent's side chat gets the answer that a made-up id does. */
  function ownSide(chat: string, id: string): SideRecord {
    const side = sidesOf(chat).find((candidate) => candidate.id === id)
    if (!side) throw new Error(`This chat has no side chat ${id}. Call read_chat with no arguments to list them.`)
    return side
  }

  function list(chat: string): string {
    const lines = sidesOf(chat).map(({ id, state, title }) => {
      const status = chats.isRunning(id) ? 'working' : state
      return `${id} (${status}): ${title ?? 'no messages yet'}`
    })
    return lines.join('\n') || 'This chat has no side chats.'
  }

  async function read(chat: string, from: number, find: string | undefined): Promise<string> {
    const { entries, activity } = await chatLog.read(chat, from)
    if (find) return excerpt(matching(said(entries), find, AROUND_MATCH), FOUND) || 'No match.'
    return `${excerpt(said(entries), READ) || 'No messages yet.'}\nIt is ${describe(activity)}.`
  }

  prompt.tool({
    name: 'send_to_main',
    description: 'Side chats only: queue a message for the main chat.',
    input: z.object({ text: messageText }),
    async run({ text }, call) {
      if (!records.get(call.chat)) throw new Error('This is not a side chat, so it has no main chat to send to.')
      return send(call, 'send_to_main', call.chat, text)
    },
  })

  prompt.tool({
    name: 'send_to_side',
    description: 'Queue a message for a side chat the user opened, by default the latest.',
    input: z.object({ text: messageText, childId: z.string().optional() }),
    async run({ text, childId }, call) {
      if (records.get(call.chat)) throw new Error('This is a side chat: use send_to_main.')
      const side = childId ? ownSide(call.chat, childId) : sides.latest(call.chat)
      if (!side) throw new Error('This chat has no open side chat. The user opens one with /btw.')
      return send(call, 'send_to_side', side.id, text)
    },
  })

  prompt.tool({
    name: 'read_chat',
    description:
      "List the user's side chats, or read childId. In a side chat, read the main chat. find searches for text.",
    input: z.object({ childId: z.string().optional(), find: z.string().max(400).optional() }),
    async run({ childId, find }, { chat }) {
      const caller = records.get(chat)
      if (caller) return read(caller.parent, 0, find)
      if (childId) return read(childId, ownSide(chat, childId).start, find)
      if (!find || sidesOf(chat).length === 0) return list(chat)
      const found = await Promise.all(
        sidesOf(chat).map(async ({ id, start }) => `${id}:\n${await read(id, start, find)}`),
      )
      return found.join('\n')
    },
  })
}
