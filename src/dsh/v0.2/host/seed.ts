/** The log that a child chat starts with on DSH 0.2, in the form that DSH gives a fork. */
import type { SessionEvent } from '../../common/host/agent.ts'
import { openTurn, unfinishedCalls, type LogEvent } from '../../common/host/log-events.ts'
import { withoutTodos } from '../../common/host/seed.ts'

export interface Seed {
  seed: readonly SessionEvent[]
  inheritedEventCount: number
}

export type Pending = Record<'next-turn' | 'next-step', number>

const NOT_STARTED = { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' }
const OUTCOME_UNKNOWN = { name: 'ToolOutcomeUnknownError', code: 'TOOL_OUTCOME_UNKNOWN' }

/** The whole log without the `pending` messages, which DSH would queue in the child too, and with its turn ended. */
export function wholeSeed(events: readonly LogEvent[], pending: Pending, unfinished: string): Seed {
  const seed: SessionEvent[] = withoutTodos([...events])
  const add = (type: string, data: object, placing?: object): number =>
    seed.push({ type, seq: seed.length, time: events.at(-1)?.time ?? 0, data, ...placing })
  for (const [target, removedCount] of Object.entries(pending)) {
    if (removedCount > 0)
      add('agent/inbox/spliced', { target, start: 0, removedCount, inserted: [], outcome: 'canceled' })
  }
  const inheritedEventCount = seed.length
  add('session/end-seed', { inherited: true })

  const running = openTurn(events)
  const [start] = running
  if (start?.type !== 'turn/start') return { seed, inheritedEventCount }
  const { turn } = start.data
  const boundary = running.findLast((event) => event.type === 'step/start' || event.type === 'step/end')
  if (boundary?.type === 'step/start') {
    const { step } = boundary.data
    for (const callId of unfinishedCalls(running).keys()) {
      const call = running.findLast((event) => event.type === 'tool/call' && event.data.callId === callId)
      const message = {
        id: `forked-tool-result-${callId}-${seed.length}`,
        role: 'tool',
        toolCallId: callId,
        isError: true,
        source: { kind: 'tool', callId },
        content: [{ type: 'text', text: unfinished }],
      }
      const placing = { surfaceOp: 'append', ...(call && { sourceEventSeqs: [call.seq] }) }
      add('tool/result', { turn, step, message, error: call ? OUTCOME_UNKNOWN : NOT_STARTED }, placing)
    }
    add('step/end', { turn, step })
  }
  add('turn/end', { turn, reason: { kind: 'forked' } })
  return { seed, inheritedEventCount }
}
