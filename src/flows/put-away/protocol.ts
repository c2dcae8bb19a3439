/** What crosses the wire for putting a desk away. */
import * as z from 'zod'
import { call } from '../../platform/api.ts'

export interface Plan {
  /** The chat, a side chat or a subagent is in a turn, so nothing can be put away yet. */
  working: boolean
  /** What runs in its terminals or in the background. */
  commands: string[]
  terminals: number
  kernels: number
  /** Uncommitted files, and included ones such as `.env`. */
  saved: string[]
  /** Other ignored files. */
  dropped: string[]
  /** The worktrees that stay, and the chats that still use each. */
  kept: { branch: string; chats: string[] }[]
}

const id = z.string().min(1).max(200)
/** Without a chat, the desk is that of the chat that the worktree was made for, if there is one. */
const target = z.object({ branch: id, chat: id.optional() })

export type Target = z.infer<typeof target>

export const api = {
  plan: call(target).returns<Plan>(),
  putAway: call(target).returns<Plan>(),
  /** The user has gone to this chat. Nothing happens unless its desk is put away. */
  reopen: call(z.object({ chat: id })).returns(),
}
