/** Notes that a chat's model reads at its next step, however late. A note in DSH's own queue is dropped when DSH stops. */
import * as z from 'zod'
import type { DeliveryPort } from '../../dsh/ports/host/delivery.ts'
import type { Store } from './store.ts'

export type Tell = (chat: string, text: string) => Promise<void>

export async function lastingNotes(store: Store, delivery: DeliveryPort, topic: string): Promise<Tell> {
  const stored = store.collection({ name: `${topic}-notes`, version: 1, schema: z.array(z.string()) })
  const waiting = await stored.all()
  delivery.beforeStep(({ chat }) => {
    const notes = waiting.get(chat)?.map((text) => ({ topic, text }))
    if (!notes) return undefined
    waiting.delete(chat)
    // A record that cannot be deleted only repeats its note, which must not cost the user a turn.
    const hand = (): typeof notes => notes
    return stored.delete(chat).then(hand, hand)
  })
  return (chat, text) => {
    const texts = [...(waiting.get(chat) ?? []), text]
    waiting.set(chat, texts)
    return stored.put(chat, texts)
  }
}
