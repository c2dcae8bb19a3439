/**
 * Makes the edit tool directly callable. A PTC agent refuses every direct call but `run_code`, so for the length of one
 * edit call the agent is switched to accept both kinds. No prompt is assembled meanwhile, so none ever shows that.
 */
import { listen, service, type Cordis } from '../../common/cordis.ts'
import { liveAgent, logOf, type Agent, type Session, type SessionEvent } from '../../common/host/agent.ts'
import type { EditTool } from '../../ports/host/code-runner.ts'
import type { Scope } from '../../ports/scope.ts'
import { callOf, cellsBackwards } from '../../common/host/cell-log.ts'
import { RUN_CODE, type Execution, type ExecutionResult, type Tools } from '../../common/host/code-mode.ts'

type Outcome = Pick<ExecutionResult, 'content' | 'meta'>

export function offerEditTool(ctx: Cordis, scope: Scope, tool: EditTool): void {
  const mounts = new Map<string, () => void>()
  /** What each call's cell gave. A tool's body can only fail by throwing, which would drop `meta` and the error's code. */
  const results = new WeakMap<Execution, ExecutionResult>()

  async function execute(input: unknown, call: Execution): Promise<Outcome> {
    const [latest] = cellsBackwards(logOf(call.agent))
    const { view, ...revision } = await tool.revise(input, latest)
    const { agent, callId, rootCallId, token, signal } = call
    // Under the edit's own call id, the cell's tool calls show below its row.
    const rerun = { name: RUN_CODE, arguments: revision, callId, rootCallId, parent: token, agent, signal }
    const result = await service<Tools>(ctx, 'tools').execute(rerun)
    for (const message of result.additionalContexts ?? []) call.deferContext(message)
    if (result.concludesTurn) call.concludeTurn()
    const outcome = { content: result.content, meta: { revision, view } }
    results.set(call, { ...outcome, isError: result.isError, error: result.error })
    return outcome
  }

  function mount(agent: Agent): void {
    const tools = service<Tools>(agent.ctx, 'tools')
    if (!tools.get(RUN_CODE, agent) || tools.get(tool.name, agent)) return
    const present = tools.presentAs('both')
    const unregister = tools.register({
      name: tool.name,
      description: tool.description,
      parameters: tool.parameters,
      output: {
        schema: { type: 'object', additionalProperties: true },
        render: (_input: unknown, outcome: Outcome) => outcome.content,
        presentationMeta: (_input: unknown, outcome: Outcome) => outcome.meta,
      },
      execute,
    })
    mounts.set(agent.id, () => {
      unregister()
      present()
    })
  }

  listen(ctx, scope, 'session/event', (session: Session, event: SessionEvent) => {
    if (event.type === 'tool/result' || event.type === 'step/end') {
      mounts.get(session.id)?.()
      mounts.delete(session.id)
    }
    const agent = callOf(event)?.name === tool.name && liveAgent(ctx, session.id)
    if (agent) mount(agent)
  })
  listen(ctx, scope, 'tools/execute', async (call: Execution, next: () => Promise<ExecutionResult>) => {
    const result = await next()
    const rerun = results.get(call)
    if (rerun?.isError) return rerun
    return rerun && result.isError ? { ...result, meta: rerun.meta } : result
  })
  scope.defer(() => mounts.forEach((unmount) => unmount()))
}
