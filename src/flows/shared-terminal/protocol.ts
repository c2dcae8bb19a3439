/** What crosses the wire for shared tabs. */
import * as z from 'zod'
import { call, feed } from '../../platform/api.ts'

export const api = {
  /** By chat: the ids of its shared tabs. */
  shared: feed<string[]>(),
  share: call(z.object({ chat: z.string().min(1).max(200), tab: z.uuid(), shared: z.boolean() })).returns(),
}
