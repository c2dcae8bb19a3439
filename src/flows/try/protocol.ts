/** What crosses the wire for attempts. */
import * as z from 'zod'
import { call, feed } from '../../platform/api.ts'
import type { Diff, Outcome, Patch } from '../../worktree/protocol.ts'

export interface Attempt {
  /** Its side chat. */
  id: string
  parent: string
  branch: string
  adopted: boolean
}

const id = z.string().min(1).max(200)
const one = z.object({ id })
const state = z.string().regex(/^[0-9a-f]{40,64}$/)

export const api = {
  /** By its side chat's id or its branch. */
  attempt: feed<Attempt | null>(),
  /** By chat: whether files are being copied for an attempt. */
  starting: feed<boolean>(),
  cancel: call(z.object({ chat: id })).returns(),
  /** From the parent's files to the attempt's. */
  compare: call(one).returns<Diff>(),
  patch: call(z.object({ id, from: state, to: state, path: z.string().min(1).max(4096) })).returns<Patch>(),
  adopt: call(z.object({ id, preview: z.boolean() })).returns<Outcome>(),
  /** `dropped` are the ignored files that would be lost. `shared`: another chat works there, so the worktree stays. */
  planDiscard: call(one).returns<{ dropped: string[]; shared: boolean }>(),
  discard: call(one).returns(),
}
