/** What the REPL's host and browser halves say to each other. */
import * as z from 'zod'
import { call, feed } from '../platform/api.ts'
import type { Variable } from './kernel-protocol.ts'

export type { Variable }

export type ReplView =
  /** No process, and nothing saved. */
  | { state: 'empty' }
  /** No process. The variables are in a snapshot. */
  | { state: 'asleep'; savedAt: number; bytes: number }
  /** `variables` is the last listing that the kernel had time to give. */
  | { state: 'idle' | 'running'; variables: Variable[] }

/** What the row of an `edit_run_code` call shows. */
export interface EditView {
  description: string
  before: string
  after: string
}

const chat = z.object({ chat: z.string().min(1).max(200) })

export const replApi = {
  /** By chat: whether it has `run_code`. */
  offered: feed<boolean>(),
  /** By chat. */
  view: feed<ReplView>(),
  wake: call(chat).returns(),
  interrupt: call(chat).returns(),
  reset: call(chat).returns(),
}
