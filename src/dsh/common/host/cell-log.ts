/** Reads a chat's cells back from its log, which is what makes them survive a restart, a fork and compaction. */
import * as z from 'zod'
import type { SessionEvent } from './agent.ts'
import type { PastCell } from '../../ports/host/code-runner.ts'
import { RUN_CODE } from './code-mode.ts'

interface CallData {
  callId: string
  name: string
  arguments: string
}

interface ResultData {
  /** 0.1 marks a failure in the first block, and 0.2 in the message. */
  message: { source: { callId: string }; isError?: boolean; content: { isError?: boolean }[] }
  error?: { code: string }
  meta?: unknown
}

/** The failures of a call that reached the runtime, or may have before the host died. */
const STARTED = new Set(['CODE_RUN_FAILED', 'ABORTED', 'TOOL_OUTCOME_UNKNOWN'])

const source = z.object({ code: z.string(), description: z.string().trim().min(1).catch('Run the edited cell') })
/** An edit's arguments hold only the patch, so its result's `meta` carries the whole cell. */
export const editMeta = z.object({ revision: source })

export function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text || '{}')
  } catch {
    return undefined
  }
}

export function callOf(event: SessionEvent): CallData | undefined {
  return event.type === 'tool/call' ? (event.data as CallData) : undefined
}

/** The cells from `from` on that have a result, newest first. */
export function* cellsBackwards(events: readonly SessionEvent[], from = 0): Generator<PastCell> {
  const results = new Map<string, ResultData>()
  for (let index = events.length - 1; index >= from; index--) {
    const event = events[index] as SessionEvent
    if (event.type === 'tool/result') {
      // Pruning appends a second result for a call. Going backwards, the first one written wins.
      const result = event.data as ResultData
      results.set(result.message.source.callId, result)
    }
    const call = callOf(event)
    const result = call && results.get(call.callId)
    if (!call || !result) continue
    results.delete(call.callId)
    const cell =
      call.name === RUN_CODE
        ? source.safeParse(parseArguments(call.arguments)).data
        : result.meta === undefined
          ? undefined
          : editMeta.safeParse(result.meta).data?.revision
    const failed = result.message.isError ?? result.message.content[0]?.isError
    const ran = !failed || STARTED.has(result.error?.code ?? '')
    if (cell) yield { ...cell, seq: event.seq, ran }
  }
}
