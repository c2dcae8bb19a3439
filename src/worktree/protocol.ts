/** What crosses the wire for worktrees. */
import * as z from 'zod'
import type { BlankChoice } from '../dsh/ports/client/blank-chats.ts'
import { call, feed } from '../platform/api.ts'
import type { Localized } from '../platform/failure.ts'

/** A worktree that has its branch. This is also the record of the HTTP API. */
export interface Worktree {
  branch: string
  path: string
  /** The project's own checkout. */
  root: string
  baseBranch: string
  baseSha: string
  /** Whether the local base branch was fast-forwarded when this was made. */
  mainUpdated: boolean
  note: string | null
  sessionId: string | null
  createdAt: string
}

export interface Progress {
  step: 'checkout' | 'fetch' | 'restore' | 'remove'
  percent?: number
}

export interface Changes {
  /** Files with uncommitted changes, untracked ones included. */
  uncommitted: number
  /** Commits that the base does not have. */
  ahead: number
  /** The base holds everything committed here, by a merge or a squash. */
  merged: boolean
  /** The branch checked out now: the agent may have switched. Absent when detached. */
  head?: string
}

export interface WorktreeView extends Worktree {
  /** `blank` until the first message, `missing` when its folder was deleted by someone else. */
  state: 'blank' | 'ready' | 'missing' | 'removed'
  notes: Localized[]
  progress?: Progress
  /** Why its chat cannot run. */
  problem?: Localized
  /** How many files its removal saved. */
  saved?: number
  changes?: Changes
}

export interface ChatView {
  /** Whether new chats get a worktree. */
  preferred: boolean
  /** Why a chat in this project cannot have one. */
  unavailable?: Localized
  /** Why this chat, which should have one, has none. It does not run until the user has chosen. */
  stranded?: Localized
  /** `leftBehind` counts the uncommitted files of the project's own checkout, until they are copied in. */
  worktree?: WorktreeView & { leftBehind?: number }
}

export interface Row extends WorktreeView {
  bytes?: number
  busy?: boolean
}

export interface FileChange {
  path: string
  status: 'added' | 'deleted' | 'modified'
  /** Absent for a binary file. */
  lines?: { added: number; deleted: number }
}

/** `from` and `to` name two fixed states, from which `patch` reads one file's changes. */
export interface Diff {
  from: string
  to: string
  files: FileChange[]
}

export interface Patch {
  text: string
  truncated: boolean
}

/** What a merge or an apply did, or would do. If there is a conflict or a file in the way, it changed nothing. */
export interface Outcome {
  done: boolean
  files: string[]
  conflicts: string[]
  inTheWay: string[]
}

export interface RemovalPlan {
  branch: string
  /** Uncommitted work: saved, but removed only by force. */
  dirty: string[]
  /** Included files such as `.env` that differ from the project's, and ignored ones that were copied in: always saved. */
  included: string[]
  /** Other ignored files: not kept. */
  dropped: string[]
  /** What works there now: `chat` for a running chat, else a terminal or the like. */
  busy: string[]
}

const chat = z.string().min(1).max(200)
const branch = z.string().min(1).max(200)
const one = z.object({ branch })
const state = z.string().regex(/^[0-9a-f]{40,64}$/)
const message = z
  .string()
  .max(100_000)
  .refine((text) => !text.includes('\0'), 'A commit message cannot hold a NUL character.')

export const api = {
  /** By chat id. */
  chat: feed<ChatView>(),
  list: feed<Row[]>(),
  prefer: call(z.object({ enabled: z.boolean() })).returns(),
  /** The page shows this chat, or the user is typing its first message. */
  attend: call(z.object({ chat, why: z.enum(['opened', 'focused', 'typing']) })).returns(),
  /** Which of a project's blank chats "New Session" should open. */
  chooseBlank: call(z.object({ project: z.string().min(1).max(4096), blanks: z.array(chat) })).returns<BlankChoice>(),
  carry: call(z.object({ from: chat, to: chat })).returns(),
  /** The two ways on for a chat that cannot run. Each gives the chat in which its messages now run. */
  retry: call(z.object({ chat })).returns<string>(),
  useProject: call(z.object({ chat })).returns<string>(),
  cancel: call(one).returns(),
  diff: call(one).returns<Diff>(),
  patch: call(z.object({ branch, from: state, to: state, path: z.string().min(1).max(4096) })).returns<Patch>(),
  commit: call(z.object({ branch, message })).returns(),
  bringHome: call(
    z.object({ branch, how: z.enum(['merge', 'squash', 'apply']), message: message.default(''), preview: z.boolean() }),
  ).returns<Outcome>(),
  copyIn: call(one).returns<Outcome>(),
  push: call(one).returns<{ remote: string; branch: string }>(),
  planRemoval: call(one).returns<RemovalPlan>(),
  remove: call(z.object({ branch, force: z.boolean() })).returns(),
  restore: call(one).returns(),
  planTidy: call(z.object({})).returns<RemovalPlan[]>(),
  /** Gives the branches that were removed. One that is no longer merged, clean and unused is left. */
  tidy: call(z.object({ branches: z.array(branch).max(10_000) })).returns<string[]>(),
}

export type WorktreeProtocol = typeof api
