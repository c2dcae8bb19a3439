/** What the Files panel and the host say to each other. File content travels apart, on the `raw` and `kept` routes. */
import * as z from 'zod'
import { call, feed } from '../platform/api.ts'

export type FileKind = 'text' | 'image' | 'pdf' | 'audio' | 'video' | 'binary'

export interface FileContent {
  path: string
  /** Empty unless `kind` is `text`. */
  content: string
  kind: FileKind
  dataUrl?: string
  size?: number
}

export interface FileInfo {
  path: string
  kind: FileKind
  /** A media type. */
  type: string
  encoding: string
  size: number
  /** Changes whenever the file does. */
  signature: string
}

/** `seen` is a change that appeared on disk during a turn, with no tool naming the file. */
export type Author = 'agent' | 'subagent' | 'side-chat' | 'seen'

export interface Turn {
  id: number
  /** Its number in its own chat; 0 if tracking began in the middle of it. */
  number: number
  by: 'agent' | 'subagent' | 'side-chat'
  at: number
}

export interface Row {
  /** Relative to the chat's folder, or absolute outside it. */
  name: string
  /** `unchanged` is a file that is back as it was. */
  status: 'added' | 'modified' | 'deleted' | 'unchanged'
  /** Added and removed lines, if both sides are text that was kept. */
  lines?: [number, number]
  by: Author[]
  /** The ids of the two versions, for the `kept` route. A side with no file has none. */
  before?: string
  after?: string
}

export interface FileList {
  folder: string
  /** Whether changes by a shell or a script are seen too. */
  coverage: 'everything' | 'tools'
  /** Why scans fail, or that the list is full. */
  problem?: { en: string; zh: string }
  turns: Turn[]
  rows: Row[]
  /** The latest revert that has not been undone. */
  lastRevert?: { id: number; files: number }
}

/** One file of a revert, as the user is asked about it. */
export interface RevertItem {
  name: string
  effect: 'restore' | 'delete' | 'recreate'
  /** At least one of the changes was only seen. */
  seen: boolean
  /** The file holds changes that are not among those being reverted. */
  changedSince: boolean
  /** Why it cannot be reverted at all. */
  blocked?: { en: string; zh: string }
  /** The file as it was when the user was asked. It is left alone if it is no longer so. */
  stamp: string
}

export interface RevertResult {
  done: string[]
  failed: { name: string; text: { en: string; zh: string } }[]
}

const chat = z.string().min(1).max(200)
const path = z.string().min(1).max(32_768)
/** The changes of a whole chat or of one turn, perhaps of one file only; or, with `undo`, an earlier revert. */
const target = z.object({ chat, turn: z.int().optional(), name: path.optional(), undo: z.int().optional() })
export type RevertTarget = z.infer<typeof target>

export const filesApi = {
  /** By chat. */
  count: feed<number>(),
  /** By `<chat>` or `<chat>#<turn id>`. */
  list: feed<FileList>(),
  /** By absolute path. */
  file: feed<FileInfo>(),
  /** Makes a path absolute against `cwd`, or else the chat's folder, and resolves its links. */
  locate: call(z.object({ chat, path, cwd: path.optional() })).returns<string>(),
  planRevert: call(target).returns<RevertItem[]>(),
  revert: call(target.extend({ files: z.array(z.object({ name: path, stamp: z.string() })) })).returns<RevertResult>(),
}
