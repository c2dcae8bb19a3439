/** What crosses the wire for a project's set-up command. A worktree is named by its path. */
import * as z from 'zod'
import { call, feed } from '../../platform/api.ts'

const worktree = z.string().min(1).max(4096)
const command = z
  .string()
  .trim()
  .max(4000)
  .refine((text) => !text.includes('\0'), 'A command cannot hold a NUL character.')

export const run = z.object({
  /** `due`: a new worktree whose chat has not started. `needed`: it has not run there, or what it made is gone. */
  state: z.enum(['due', 'needed', 'running', 'done', 'failed', 'stopped']),
  command: z.string().optional(),
  /** The chat whose sandbox and dock it ran in. */
  chat: z.string().optional(),
  tab: z.string().optional(),
  exitCode: z.int().optional(),
  /** Why it could not start. */
  problem: z.object({ en: z.string(), zh: z.string() }).optional(),
})

export type Run = z.infer<typeof run>

export interface SetUpView {
  /** What the user has confirmed for the project. Empty if they want none, absent if they have not said. */
  command?: string
  /** From the worktree's lockfiles. */
  suggestion: string
  /** The suggestion awaits the user's word, and nothing runs until then. */
  asks: boolean
  run?: Run
}

export const api = {
  view: feed<SetUpView | null>(),
  /** The folders outside the worktree that this command could write to. */
  caches: call(z.object({ worktree, command })).returns<string[]>(),
  /** Sets the project's command, or none if it is empty. `name` is for its tabs. */
  confirm: call(z.object({ worktree, command, name: z.string().max(100) })).returns(),
  /** Runs the confirmed command in the chat's worktree. */
  run: call(z.object({ chat: z.string().min(1).max(200) })).returns(),
  stop: call(z.object({ worktree })).returns(),
}
