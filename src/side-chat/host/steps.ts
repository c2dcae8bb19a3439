/** What happens around each step and turn of a side chat: its notes, its title, and whether it has been read. */
import type { ChatLogPort } from '../../dsh/ports/host/chat-log.ts'
import type { ChatsPort } from '../../dsh/ports/host/chats.ts'
import type { DeliveryPort, StepNote } from '../../dsh/ports/host/delivery.ts'
import type { Desks } from '../../platform/host/desks.ts'
import { notesFor, releaseNotes } from './notes.ts'
import type { Records, SideRecord } from './records.ts'
import { titleFrom } from './title.ts'

export interface StepNeeds {
  records: Records
  chats: ChatsPort
  desks: Pick<Desks, 'peek'>
  chatLog: ChatLogPort
  delivery: DeliveryPort
  report: (error: unknown) => void
}

export function watchSteps({ records, chats, desks, chatLog, delivery, report }: StepNeeds): void {
  /** A parent's log that cannot be read costs the catch-up, never the user's message. */
  const notes = (side: SideRecord, prompted: boolean): Promise<StepNote[]> =>
    notesFor(chatLog, side, prompted).catch((error: unknown) => {
      report(error)
      return notesFor(chatLog, side, false)
    })

  const released = new Set<string>()
  async function release(chat: string): Promise<StepNote[]> {
    const due = await releaseNotes(chatLog, chat)
    if (due.length === 0) released.add(chat)
    return due
  }

  delivery.beforeStep(({ chat, prompted }) => {
    const side = records.get(chat)
    if (side) return side.state === 'open' ? notes(side, prompted) : Promise.resolve('refuse')
    return released.has(chat) || desks.peek(chat)?.kind === 'chat' ? undefined : release(chat)
  })
  chats.on('closed', ({ chat }) => void released.delete(chat.id))

  const update = (id: string, change: Partial<SideRecord>): void => {
    if (records.get(id)?.state === 'open') records.update(id, change).catch(report)
  }
  delivery.onPrompt((chat, text) => {
    const side = records.get(chat)
    if (side) update(chat, { title: side.title ?? titleFrom(text), usedAt: Date.now() })
  })
  chats.on('turn-end', ({ chat }) => update(chat.id, { unread: true }))
}
