/** What one chat has changed, turn by turn: its stored form, and the rows that it gives. No disk access here. */
import { relative, sep } from 'node:path'
import * as z from 'zod'
import { isInside } from '../../platform/host/safe-write.ts'
import type { Format } from '../../platform/host/store.ts'
import type { Row } from '../protocol.ts'
import { same, type State, type Version } from './contents.ts'

export const MAX_FILES = 20_000

const version = z.object({ id: z.string().regex(/^(~[^/\\]*|[0-9a-f]{32})$/), mode: z.int() }).nullable()
const worker = z.enum(['agent', 'subagent', 'side-chat'])
const step = z.object({ before: version, after: version })
const change = step.extend({ turn: z.int(), by: z.union([worker, z.literal('seen')]) })
const file = z.object({
  path: z.string(),
  changes: z.array(change),
  now: z.object({ version, signature: z.string() }),
})
const record = z.object({
  folder: z.string(),
  /** `seq` is where the turn starts in its chat's log. */
  turns: z.array(z.object({ id: z.int(), number: z.int(), by: worker, at: z.number(), seq: z.int() })),
  /** In first-seen order. */
  files: z.array(file),
  reverts: z.array(z.object({ id: z.int(), files: z.array(step.extend({ path: z.string() })) })),
  /** Line counts by pair of versions; null where there are none. */
  counts: z.record(z.string(), z.tuple([z.int(), z.int()]).nullable()),
})

export type Change = z.infer<typeof change>
export type FileRecord = z.infer<typeof file>
export type LedgerRecord = z.infer<typeof record>
export type TurnRecord = LedgerRecord['turns'][number]

export const LEDGERS: Format<LedgerRecord> = { name: 'files', version: 1, schema: record }

/** A file's changes within one turn or the whole chat, taken together. */
export interface Span {
  file: FileRecord
  changes: Change[]
  before: Version
  /** The disk now, or the end of the turn if a later one changed the file again. */
  after: Version
}

export function pairOf({ before, after }: Pick<Span, 'before' | 'after'>): string {
  return `${before?.id ?? ''}:${after?.id ?? ''}`
}

/** What a fork starts with: the turns that lie within the `inherited` first events of its parent's log. */
export function inherit(parent: LedgerRecord, inherited: number): LedgerRecord {
  const cut = parent.turns.find(({ by, seq }) => by === 'agent' && seq >= inherited)?.id ?? Infinity
  const { folder, turns, files, counts } = structuredClone(parent)
  for (const each of files) each.changes = each.changes.filter(({ turn }) => turn < cut)
  return {
    folder,
    turns: turns.filter(({ id }) => id < cut),
    files: files.filter(({ changes }) => changes.length > 0),
    reverts: [],
    counts,
  }
}

export class Ledger {
  readonly chat: string
  readonly folder: string
  readonly turns: TurnRecord[]
  readonly files: Map<string, FileRecord>
  readonly reverts: LedgerRecord['reverts']
  readonly counts: Map<string, [number, number] | null>

  constructor(chat: string, folder: string, stored?: LedgerRecord) {
    this.chat = chat
    this.folder = folder
    this.turns = stored?.turns ?? []
    this.files = new Map(stored?.files.map((each) => [each.path, each]))
    this.reverts = stored?.reverts ?? []
    this.counts = new Map(Object.entries(stored?.counts ?? {}))
  }

  toRecord(): LedgerRecord {
    const counts = this.spans().flatMap((span) => {
      const lines = this.counts.get(pairOf(span))
      return lines === undefined ? [] : [[pairOf(span), lines] as const]
    })
    const { folder, turns, reverts } = this
    return { folder, turns, files: [...this.files.values()], reverts, counts: Object.fromEntries(counts) }
  }

  /** A turn with an id of 0 gets its id, and its place, with its first change. */
  add(turn: TurnRecord, path: string, by: Change['by'], before: Version, now: State): void {
    // A flood of seen changes leaves room for the files that tools name.
    if (!this.files.has(path) && by === 'seen' && this.files.size >= MAX_FILES) return
    if (turn.id === 0) turn.id = this.turns.push(turn)
    const entry = this.files.get(path) ?? { path, changes: [], now }
    const last = entry.changes.at(-1)
    entry.now = now
    if (last?.turn !== turn.id || last.by !== by || !same(last.after, before))
      entry.changes.push({ turn: turn.id, by, before, after: now.version })
    // A scratch file that came and went within a turn is no change.
    else if (by === 'seen' && same(last.before, now.version)) entry.changes.pop()
    else last.after = now.version
    if (entry.changes.length > 0) this.files.set(path, entry)
    else this.files.delete(path)
  }

  spans(turn?: number): Span[] {
    return [...this.files.values()].flatMap((entry) => {
      const changes = turn === undefined ? entry.changes : entry.changes.filter((each) => each.turn === turn)
      const [first, last] = [changes[0], changes.at(-1)]
      if (!first || !last) return []
      const after = last === entry.changes.at(-1) ? entry.now.version : last.after
      return [{ file: entry, changes, before: first.before, after }]
    })
  }

  nameOf(path: string): string {
    const name = isInside(this.folder, path) ? relative(this.folder, path) : path
    return name.replaceAll(sep, '/')
  }

  rowOf(span: Span): Row {
    const { before, after, changes } = span
    // A file that the agent made and then removed was deleted; one that a revert removed is as it was.
    const gone = !after && (before || !changes.at(-1)?.after)
    return {
      name: this.nameOf(span.file.path),
      status: gone ? 'deleted' : same(before, after) ? 'unchanged' : before ? 'modified' : 'added',
      lines: this.counts.get(pairOf(span)) ?? undefined,
      by: [...new Set(changes.map(({ by }) => by))],
      before: before?.id,
      after: after?.id,
    }
  }
}
