/** Bounded plain-text excerpts of a chat's log, for another chat's model to read. */
import type { Activity, LogEntry } from '../../dsh/ports/host/chat-log.ts'

export type Said = Exclude<LogEntry, { kind: 'note' }>

export interface Budget {
  /** Characters in all. */
  total: number
  /** Characters of one message. */
  message: number
  /** Characters of one tool call or result. */
  tool: number
}

const GAP = ' […] '
const LINE_BREAK = /\r\n|[\n\v\f\r\x85\u2028\u2029]/g
const LEFT_OUT_ROOM = 40

export function said(entries: LogEntry[]): Said[] {
  return entries.filter((entry) => entry.kind !== 'note')
}

export function isMessage(entry: Said): boolean {
  return entry.kind !== 'call' && entry.kind !== 'result'
}

/** Keeps both ends, since a conclusion or an error usually comes last. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text
  const half = Math.floor((limit - GAP.length) / 2)
  return (text.slice(0, half) + GAP + text.slice(text.length - half)).toWellFormed()
}

function labelOf(entry: Said): string {
  switch (entry.kind) {
    case 'call':
      return `called ${entry.tool}`
    case 'result':
      return `${entry.tool} ${entry.failed ? 'failed' : 'returned'}`
    default:
      return entry.kind
  }
}

/** Later lines are indented, so that quoted text cannot pass for an entry of its own. */
function lineOf(entry: Said, limit: number): string {
  const text = clip(entry.text, limit).trim().replace(LINE_BREAK, '\n  ')
  return `- ${labelOf(entry)}: ${clip(text, limit)}`
}

/** The newest entries that fit, oldest first. */
export function excerpt(entries: Said[], budget: Budget): string {
  const lines: string[] = []
  let room = budget.total - LEFT_OUT_ROOM
  for (const entry of entries.toReversed()) {
    const line = lineOf(entry, isMessage(entry) ? budget.message : budget.tool)
    room -= line.length + 1
    if (room < 0) break
    lines.push(line)
  }
  const leftOut = entries.length - lines.length
  if (leftOut > 0) lines.push(`(${leftOut} earlier entries left out)`)
  return lines.reverse().join('\n')
}

/** The entries that hold `words`, in any case, each cut down to the text around its first match. */
export function matching(entries: Said[], words: string, around: number): Said[] {
  const pattern = new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu')
  return entries.flatMap((entry) => {
    const index = entry.text.search(pattern)
    if (index < 0) return []
    const text = entry.text.slice(Math.max(0, index - around), index + words.length + around).toWellFormed()
    return [{ ...entry, text }]
  })
}

export function describe(activity: Activity): string {
  switch (activity.kind) {
    case 'idle':
      return 'idle'
    case 'stopped':
      return 'idle, its last turn was stopped'
    case 'failed':
      return 'idle, its last turn failed'
    case 'tool':
      return `waiting for ${activity.tool}`
    case 'approval':
      return `waiting for the user to approve ${activity.tool}`
    case 'writing':
      return activity.draft === '' ? 'working' : `writing: ${JSON.stringify(clip(activity.draft, 600))}`
  }
}
