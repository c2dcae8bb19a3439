/** DSH's agents and messages, as far as both generations agree on them. */
import { randomUUID } from 'node:crypto'
import { service, type Cordis } from '../cordis.ts'

export interface SessionHeader {
  id: string
  createdAt: number
  cwd?: string
  parentSession?: string
  /** A fork has `seedLength` on 0.1, and `isSeeded` on 0.2. */
  seedLength?: number
  isSeeded?: boolean
  origin?: 'subagent'
  agentPreset?: string
}

export interface SessionEvent {
  type: string
  seq: number
  time: number
  data: unknown
}

export interface Session {
  id: string
  header: SessionHeader
}

export interface UserMessage {
  id: string
  role: 'user'
  content: { type: string; text?: string }[]
  source: { kind: string; [field: string]: unknown }
}

export interface Agent {
  id: string
  status: 'idle' | 'running'
  session: Session
  ctx: Cordis
  inject(message: UserMessage): void
  followup(message: UserMessage): void
  whenIdle(): Promise<void>
  runMaintenance<T>(job: (signal: AbortSignal) => Promise<T>): Promise<T>
}

export interface Agents {
  get(id: string): Agent | undefined
  list(): Agent[]
}

/** The bare kind `plugin` would make a log unloadable on DSH 0.2. */
const SOURCE_KIND = 'plugin:dsh-devdesk'
const MAX_SUMMARY_CHARS = 120

/** A message of ours. With a summary, the transcript shows it as a one-line notice. */
export function pluginMessage(text: string, summary?: string): UserMessage {
  const form =
    summary === undefined ? {} : { form: 'notice', summary: summary.slice(0, MAX_SUMMARY_CHARS).toWellFormed() }
  return { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: SOURCE_KIND, ...form } }
}

export function liveAgent(ctx: Cordis, id: string): Agent | undefined {
  return service<Agents>(ctx, 'agents').get(id)
}

/** The preset that the agent runs under now; the header only has the one that it was created with. */
export function presetOf(ctx: Cordis, agent: Agent): string | undefined {
  const presets = ctx.get('agentPresets') as { composedPreset?(agentCtx: Cordis): string | undefined } | undefined
  return presets?.composedPreset?.(agent.ctx) ?? agent.session.header.agentPreset
}

/** How one generation brings a stored chat into memory, and what that takes. */
export interface Resumer {
  needs: readonly string[]
  load(ctx: Cordis, id: string): Promise<Agent>
}

/** A loaded chat's whole log. Both generations give the same array until the next event. */
export function logOf(agent: Agent | undefined): readonly SessionEvent[] {
  const session = agent?.session as { events?: SessionEvent[]; snapshotEvents?(): SessionEvent[] } | undefined
  return session?.snapshotEvents?.() ?? session?.events ?? []
}

/** Where a chat's tools work. On a DSH that can move a chat, the header only has the folder that it started in. */
export function folderOf(ctx: Cordis, session: Session): string | undefined {
  const directories = ctx.get('workingDirectory') as { get(session: Session): string } | undefined
  return directories?.get(session) ?? session.header.cwd
}
