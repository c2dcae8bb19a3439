/** The log that a child chat starts with. */
import { openTurn, unfinishedCalls, type LogEvent } from './log-events.ts'

/** Events that hold a chat's settings rather than its conversation. Of each type, the last one counts. */
const SETTINGS = ['permission/preset', 'sandbox/mode', 'approval/policy', 'plan/mode']

export function settingsSeed(events: readonly LogEvent[]): LogEvent[] {
  return SETTINGS.flatMap((type) => events.findLast((event) => event.type === type) ?? []).map((event, seq) => ({
    ...event,
    seq,
  }))
}

/** The whole log, with its running turn brought to an end: a provider refuses a tool call that has no result. */
export function wholeSeed(events: readonly LogEvent[], unfinished: string): LogEvent[] {
  const seed = [...events]
  const next = (): { seq: number; time: number } => ({ seq: seed.length, time: events.at(-1)?.time ?? 0 })
  const running = openTurn(events)
  const [start] = running
  if (start?.type !== 'turn/start') return seed
  const { turn } = start.data
  const boundary = running.findLast((event) => event.type === 'step/start' || event.type === 'step/end')
  if (boundary?.type === 'step/start') {
    const { step } = boundary.data
    for (const callId of unfinishedCalls(running).keys()) {
      const result = { type: 'tool-result', toolCallId: callId, content: [{ type: 'text', text: unfinished }] }
      const message = { id: crypto.randomUUID(), role: 'user', source: { kind: 'tool', callId }, content: [result] }
      seed.push({ ...next(), type: 'tool/result', data: { turn, step, message }, surfaceOp: 'append' })
    }
    seed.push({ ...next(), type: 'step/end', data: { turn, step } })
  }
  seed.push({ ...next(), type: 'turn/end', data: { turn, reason: { kind: 'interrupted' } } })
  return seed
}

/** A to-do list stays on show until the next turn starts, so the parent's would head an unused child. */
export function withoutTodos(seed: LogEvent[]): LogEvent[] {
  const last = seed.findLast((event) => event.type === 'todo/write' || event.type === 'turn/start')
  if (last?.type !== 'todo/write') return seed
  return [...seed, { ...last, seq: seed.length, data: { todos: [] } }]
}
