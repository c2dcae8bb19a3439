/**
 * DSH 0.2 refuses every direct call but `run_code`, so the edit tool is one that cells call. It only works out the
 * revision, which DSH logs with the call; the revision runs when the calling cell has ended.
 */
import { service, type Cordis } from '../../common/cordis.ts'
import { logOf, type Agent, type SessionEvent } from '../../common/host/agent.ts'
import { callOf, cellsBackwards, editMeta } from '../../common/host/cell-log.ts'
import type { Execution } from '../../common/host/code-mode.ts'
import type { CellSource, EditTool, PastCell } from '../../ports/host/code-runner.ts'
import type { Scope } from '../../ports/scope.ts'
import { NESTED_CALL, writesCells } from './ptc.ts'

interface NestedCall {
  rootCallId: string
  name: string
  meta?: unknown
}

interface Tools {
  register(definition: object, options: { when(step: { agent: Agent }): boolean }): () => void
}

interface Outcome {
  revision: CellSource
  view: unknown
}

/** Newest first. A cell that called the edit tool stands for its revision, and for nothing if the edit was refused. */
export function* revisedCells(events: readonly SessionEvent[], editTool?: string, from = 0): Generator<PastCell> {
  let end = events.length
  for (const cell of cellsBackwards(events, from)) {
    const callId = callOf(events[cell.seq]!)?.callId
    const nested = events
      .slice(cell.seq, end)
      .flatMap(({ type, data }) => (type === NESTED_CALL ? (data as NestedCall) : []))
      .filter(({ rootCallId }) => rootCallId === callId)
    end = cell.seq
    const revision = nested.flatMap(({ meta }) => (meta ? (editMeta.safeParse(meta).data?.revision ?? []) : [])).at(-1)
    if (revision) yield { ...cell, ...revision }
    else if (!nested.some(({ name }) => name === editTool)) yield cell
  }
}

/** `revised` gets each revision in the course of its call. It may refuse by throwing. */
export function offerEditTool(
  ctx: Cordis,
  scope: Scope,
  tool: EditTool,
  revised: (call: Execution, revision: CellSource) => void,
): void {
  const definition = {
    name: tool.name,
    description: `${tool.description} Call it alone in a cell: the edited cell runs next, and its output is the result.`,
    parameters: tool.parameters,
    output: {
      schema: { type: 'object', additionalProperties: true },
      render: () => [{ type: 'text', text: 'Edited. The output of the edited cell follows.' }],
      presentationMeta: (_input: unknown, outcome: Outcome) => outcome,
    },
    async execute(input: unknown, call: Execution): Promise<Outcome> {
      const [latest] = revisedCells(logOf(call.agent), tool.name)
      const { code, description, view } = await tool.revise(input, latest)
      revised(call, { code, description })
      return { revision: { code, description }, view }
    },
  }
  scope.defer(service<Tools>(ctx, 'tools').register(definition, { when: ({ agent }) => writesCells(ctx, agent) }))
}
