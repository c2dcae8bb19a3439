/** What crosses the wire for the terminal. On a tab's socket, binary messages are its bytes and text messages are JSON. */
import * as z from 'zod'
import type { PtyExit } from '../dsh/ports/host/pty.ts'
import { call, feed } from '../platform/api.ts'
import { MAX_SIZE, SIGNALS } from './limits.ts'

const id = z.uuid()
const chat = z.string().min(1).max(200)
export const size = z.object({ cols: z.int().min(2).max(MAX_SIZE.cols), rows: z.int().min(2).max(MAX_SIZE.rows) })
const colour = z.string().regex(/^#[0-9a-f]{6}$/)
const colours = z.object({ foreground: colour, background: colour })
/** How a viewer looks. A program is told the colours, and the notice of a new shell is in the language. */
const look = z.object({ colours, language: z.enum(['en', 'zh']) })
const tab = z.object({ chat, id })

export type Size = z.infer<typeof size>
export type Colours = z.infer<typeof colours>
export type Look = z.infer<typeof look>

/** A `stopped` tab has its history and no process. It gets a new shell when it is next shown. */
export type TabStatus = { kind: 'running' } | ({ kind: 'exited' } & PtyExit) | { kind: 'stopped' }

export interface TabInfo {
  id: string
  /** Absent for a terminal that another plugin started. */
  chat?: string
  /** Tabs of one group are shown side by side. */
  group: string
  /** Counts from 1 in its chat, and names a tab that has no `name`. */
  number: number
  name?: string
  /** The program's name, such as `zsh`. */
  shell: string
  /** The program is one that a flow or plugin gave, not the user's shell. */
  task?: true
  /** Of the program that runs, or ran last since the host started. */
  pid?: number
  cwd: string
  /** `cwd` is not in the chat's folder. */
  outside: boolean
  status: TabStatus
  /** The history above the current shell is from an earlier one. */
  restored: boolean
}

export interface Job {
  tab: string
  command: string
}

export const terminalApi = {
  /** By chat. */
  tabs: feed<TabInfo[]>(),
  /** The page chooses the id, so that it can lay the tab out and measure it first. */
  open: call(tab.extend({ size, look, beside: id.optional() })).returns(),
  restart: call(tab).returns(),
  rename: call(tab.extend({ name: z.string().trim().max(100) })).returns(),
  signal: call(tab.extend({ signal: z.enum(SIGNALS) })).returns<number>(),
  /** Ends the process tree and keeps the tab. */
  terminate: call(tab).returns(),
  /** Unless forced, closes nothing if one of the tabs has a job, and gives the jobs. */
  close: call(z.object({ chat, ids: z.array(id).max(1000), force: z.boolean() })).returns<Job[]>(),
}

export const viewerMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('show'), room: size, look }),
  z.object({ type: z.literal('hide') }),
  /** This many more bytes have been parsed. */
  z.object({ type: z.literal('ack'), bytes: z.int().positive() }),
])

export type ViewerMessage = z.infer<typeof viewerMessage>

export type HostMessage =
  /** After `snapshot`, the next binary message replaces the screen. */
  | ({ type: 'snapshot' | 'resize' } & Size)
  /** A stopped tab could not get its new shell. */
  | { type: 'failed'; text: { en: string; zh: string } }
