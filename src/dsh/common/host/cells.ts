/** What running cells takes on either generation. */
import type { CellTool } from '../../ports/host/code-runner.ts'
import type { Scope } from '../../ports/scope.ts'
import { listen, service, type Cordis } from '../cordis.ts'
import { liveAgent, logOf, type Agent } from './agent.ts'
import { callOf } from './cell-log.ts'
import { offersCells, type Execution, type Tools } from './code-mode.ts'
import { asCells, type StreamChunk } from './miscalls.ts'

interface ModelRequest {
  sessionId?: string
  purpose?: string
  tools?: { name: string }[]
}

/** Describes an agent's tools, with the same array for as long as it sees the same definitions. */
export function toolLister(ctx: Cordis, scope: Scope): (agent: Agent, names: string[]) => CellTool[] {
  let known = new WeakMap<Agent, CellTool[]>()
  listen(ctx, scope, 'tools/change', () => (known = new WeakMap()))
  return (agent, names) => {
    const last = known.get(agent)
    if (last?.length === names.length && last.every((tool, at) => tool.name === names[at])) return last
    const registry = service<Tools>(ctx, 'tools')
    const tools = names.flatMap((name) => {
      const tool = registry.get(name, agent)
      return tool
        ? { name, description: tool.description, parameters: tool.parameters, returns: tool.output.schema }
        : []
    })
    known.set(agent, tools)
    return tools
  }
}

/** Where the model's call that led to this one stands in the log. */
export function positionOfCall({ agent, rootCallId }: Execution): number {
  const log = logOf(agent)
  return log.findLast((event) => callOf(event)?.callId === rootCallId)?.seq ?? log.length
}

/** Turns a model's direct call of a tool that only cells can reach into a cell. */
export function redirectMiscalls(ctx: Cordis, scope: Scope): void {
  listen(ctx, scope, 'llm/stream', (request: ModelRequest, next: () => AsyncIterable<StreamChunk>) => {
    const { sessionId, purpose, tools = [] } = request
    const agent = sessionId && !purpose && offersCells(tools) && liveAgent(ctx, sessionId)
    if (!agent) return next()
    const offered = new Set(tools.map(({ name }) => name))
    return asCells(next(), (name) => !offered.has(name) && !!service<Tools>(ctx, 'tools').get(name, agent))
  })
}
