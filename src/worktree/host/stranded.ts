/** Chats in the main checkout that should have had a worktree. They are held, across restarts, until the user chooses. */
import * as z from 'zod'
import { Failure } from '../../platform/failure.ts'
import type { Context } from './context.ts'

export interface Stranded {
  get(chat: string): Failure | undefined
  set(chat: string, failure: Failure): Promise<void>
  delete(chat: string): Promise<void>
}

const schema = z.object({ code: z.string(), text: z.object({ en: z.string(), zh: z.string() }) })

export async function loadStranded(context: Context): Promise<Stranded> {
  const records = context.store.collection({ name: 'worktree-held', version: 1, schema })
  const stored = [...(await records.all())]
  const failures = new Map(stored.map(([chat, { code, text }]) => [chat, new Failure(409, code, text)]))
  return {
    get: (chat) => failures.get(chat),
    async set(chat, failure) {
      failures.set(chat, failure)
      // The disk that had no room for a worktree may have none for this either, and the chat is held all the same.
      await records
        .put(chat, { code: failure.code, text: failure.text })
        .catch((error: unknown) => context.background(Promise.reject(error)))
    },
    async delete(chat) {
      if (failures.delete(chat)) await records.delete(chat)
    },
  }
}
