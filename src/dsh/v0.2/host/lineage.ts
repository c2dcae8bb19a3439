/**
 * A fork's header on DSH 0.2 does not name its source, so we keep that ourselves: one small file for each fork or child
 * chat. The files are read and written synchronously, because a chat is described from inside DSH's events.
 */
import { AsyncLocalStorage } from 'node:async_hooks'
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { unescape } from 'node:querystring'
import writeFileAtomic from 'write-file-atomic'
import * as z from 'zod'
import { listen, service, wrapMethod, type Cordis } from '../../common/cordis.ts'
import type { Agent } from '../../common/host/agent.ts'
import type { Scope } from '../../ports/scope.ts'
import { controller } from './sessions.ts'

const record = z.object({
  version: z.literal(1),
  parent: z.string(),
  /** Only for a child that stays out of the chat list. It is `lifted` from the archive while it works. */
  hidden: z.enum(['archived', 'lifted']).optional(),
})

export type Lineage = Omit<z.infer<typeof record>, 'version'>

export const LINEAGE_NEEDS = ['dshHomePath']
const SUFFIX = '.json'
const known = new Map<string, Lineage | undefined>()
const forking = new AsyncLocalStorage<string>()

const folderOf = (ctx: Cordis): string => join(service<() => string>(ctx, 'dshHomePath')(), 'devdesk', 'lineage')
const fileOf = (ctx: Cordis, chat: string): string => join(folderOf(ctx), encodeURIComponent(chat) + SUFFIX)

/** Undefined for a fork that was made without us, or whose file cannot be read: it then counts as having no parent. */
export function lineageOf(ctx: Cordis, chat: string): Lineage | undefined {
  if (!known.has(chat)) {
    try {
      known.set(chat, record.parse(JSON.parse(readFileSync(fileOf(ctx, chat), 'utf8'))))
    } catch {
      known.set(chat, undefined)
    }
  }
  return known.get(chat)
}

export function setLineage(ctx: Cordis, chat: string, lineage: Lineage): void {
  known.set(chat, lineage)
  mkdirSync(folderOf(ctx), { recursive: true, mode: 0o700 })
  writeFileAtomic.sync(fileOf(ctx, chat), JSON.stringify({ ...lineage, version: 1 }), { mode: 0o600, fsync: false })
}

export function recordedChats(ctx: Cordis): string[] {
  const names = existsSync(folderOf(ctx)) ? readdirSync(folderOf(ctx)) : []
  return names.filter((name) => name.endsWith(SUFFIX)).map((name) => unescape(name.slice(0, -SUFFIX.length)))
}

/** Needs `sessionController.fork`. */
export function recordForks(ctx: Cordis, scope: Scope): void {
  wrapMethod(
    scope,
    controller(ctx),
    'fork',
    (fork) =>
      (...args) =>
        forking.run(args[0].sessionId, fork, ...args),
  )
  const created = ({ agent, source }: { agent: Agent; source: string }): void => {
    const parent = forking.getStore()
    const { isSeeded, origin } = agent.session.header
    if (parent === undefined || source !== 'startup' || !isSeeded || origin || lineageOf(ctx, agent.id)) return
    try {
      setLineage(ctx, agent.id, { parent })
    } catch (error) {
      // A listener that throws would fail the user's fork.
      console.error('[devdesk] the source of a fork was not saved:', error)
    }
  }
  listen(ctx, scope, 'agent/created', created, { prepend: true })
}
