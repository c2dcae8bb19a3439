/** The events of a session log that we read, and their translation into our own words. */
import { logOf, type Agent } from './agent.ts'
import type { Activity, LogEntry, NoteTag } from '../../ports/host/chat-log.ts'

export interface Block {
  type: string
  text?: string
  id?: string
  name?: string
  isError?: boolean
  content?: Block[]
}

export interface Message {
  id: string
  role: string
  content: Block[]
  /** A failed tool's result is marked here on 0.2, and in its block on 0.1. */
  isError?: boolean
  source: { kind: string; callId?: string; senderSessionId?: string; note?: NoteTag }
}

interface EventData {
  'turn/start': { turn: number }
  'turn/end': { turn: number; reason: { kind: string } }
  'step/start': { turn: number; step: number }
  'step/end': { turn: number; step: number }
  'user/message': Message
  'assistant/chunk': { chunk: { type: string; text?: string } }
  'assistant/message': { message: Message }
  'tool/call': { callId: string; name: string; arguments: string }
  'tool/result': { turn: number; step: number; message: Message }
  'approval/asked': { id: string; toolName: string }
  'approval/decided': { id: string }
  'agent/inbox/spliced': { inserted: Message[] }
  'request/context': { contextWindow?: number }
  'todo/write': { todos: unknown[] }
}

/** A log holds other types too, so a `switch` on this needs a default. */
export type LogEvent = {
  [Type in keyof EventData]: {
    type: Type
    seq: number
    time: number
    data: EventData[Type]
    surfaceOp?: unknown
    sourceEventSeqs?: number[]
  }
}[keyof EventData]

export function eventsOf(agent: Agent): readonly LogEvent[] {
  return logOf(agent) as readonly LogEvent[]
}

export function textOf(blocks: Block[]): string {
  const parts = blocks.flatMap((block) => {
    if (block.type === 'text') return block.text ?? []
    if (block.type === 'image') return '[image]'
    return block.content ? textOf(block.content) : []
  })
  return parts.join('\n')
}

/** The events of the turn that is still open, from its start; none if the log is at rest. */
export function openTurn(events: readonly LogEvent[]): readonly LogEvent[] {
  const index = events.findLastIndex((event) => event.type === 'turn/start' || event.type === 'turn/end')
  return events[index]?.type === 'turn/start' ? events.slice(index) : []
}

/** The tool calls of an open turn that have no result yet, in order: each one's name by its id. */
export function unfinishedCalls(turn: readonly LogEvent[]): Map<string, string> {
  const calls = new Map<string, string>()
  for (const event of turn) {
    if (event.type === 'step/end') calls.clear()
    if (event.type === 'tool/result') calls.delete(event.data.message.source.callId ?? '')
    if (event.type !== 'assistant/message') continue
    for (const { type, id = '', name = '' } of event.data.message.content) if (type === 'tool-call') calls.set(id, name)
  }
  return calls
}

export function activityOf(events: readonly LogEvent[]): Activity {
  const turn = openTurn(events)
  if (turn.length === 0) {
    const reason = events.findLast((event) => event.type === 'turn/end')?.data.reason.kind
    return { kind: reason === 'error' ? 'failed' : reason === 'aborted' ? 'stopped' : 'idle' }
  }
  const asked = new Map<string, string>()
  let draft = ''
  for (const event of turn) {
    if (event.type === 'approval/asked') asked.set(event.data.id, event.data.toolName)
    if (event.type === 'approval/decided') asked.delete(event.data.id)
    if (event.type === 'assistant/message' || event.type === 'step/start') draft = ''
    if (event.type === 'assistant/chunk' && event.data.chunk.type === 'text-delta') draft += event.data.chunk.text ?? ''
  }
  const [approving] = asked.values()
  if (approving !== undefined) return { kind: 'approval', tool: approving }
  const [running] = unfinishedCalls(turn).values()
  return running === undefined ? { kind: 'writing', draft } : { kind: 'tool', tool: running }
}

export function entriesOf(events: readonly LogEvent[], from: number): LogEntry[] {
  // A result may follow a call from before `from`, which is in the same step.
  const stepStart = events.findLastIndex((event, index) => index <= from && event.type === 'step/start')
  const tools = new Map<string | undefined, string>()
  const notes = new Map<number, { compacted: boolean }>()
  const entries: LogEntry[] = []
  for (const event of events.slice(Math.max(0, stepStart))) {
    if (event.type === 'tool/call') tools.set(event.data.callId, event.data.name)
    if (event.seq < from) continue
    // Compaction and pruning append a replacement that cites what it hides. The originals are what was said.
    if (typeof event.surfaceOp === 'object') {
      for (const note of event.sourceEventSeqs?.map((seq) => notes.get(seq)) ?? []) if (note) note.compacted = true
      continue
    }
    const entry = entryOf(event, tools)
    if (entry?.kind === 'note') notes.set(event.seq, entry)
    if (entry) entries.push(entry)
  }
  return entries
}

function entryOf(event: LogEvent, tools: Map<string | undefined, string>): LogEntry | undefined {
  const { seq: at, time } = event
  switch (event.type) {
    case 'user/message': {
      const { source, content } = event.data
      if (source.kind === 'user') return { at, time, kind: 'user', text: textOf(content) }
      if (source.note) return { at, time, kind: 'note', compacted: false, ...source.note }
      const from = source.senderSessionId
      return from === undefined ? undefined : { at, time, kind: 'relay', from, text: textOf(content) }
    }
    case 'assistant/message': {
      const text = textOf(event.data.message.content)
      return text.trim() === '' ? undefined : { at, time, kind: 'assistant', text }
    }
    case 'tool/call':
      return { at, time, kind: 'call', tool: event.data.name, text: event.data.arguments }
    case 'tool/result': {
      const { source, content, isError } = event.data.message
      const tool = tools.get(source.callId) ?? 'tool'
      return {
        at,
        time,
        kind: 'result',
        tool,
        text: textOf(content),
        failed: isError ?? content.some((block) => block.isError),
      }
    }
    default:
      return undefined
  }
}
