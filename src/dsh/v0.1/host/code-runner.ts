import { AsyncLocalStorage } from 'node:async_hooks'
import type { Adapter } from '../../common/adapter.ts'
import { listen, service, wrapMethod, type Cordis } from '../../common/cordis.ts'
import { liveAgent, logOf, type Agent } from '../../common/host/agent.ts'
import type { CodeRunner, CodeRunnerPort } from '../../ports/host/code-runner.ts'
import type { Scope } from '../../ports/scope.ts'
import { cellsBackwards } from '../../common/host/cell-log.ts'
import { positionOfCall, redirectMiscalls, toolLister } from '../../common/host/cells.ts'
import { offersCells, RUN_CODE, type Assembly, type Execution, type Tools } from '../../common/host/code-mode.ts'
import { reword } from '../../common/host/code-prompt.ts'
import { offerEditTool } from './edit-tool.ts'

interface CodeRuntime {
  language: string
  run(request: {
    program: string
    bindings: { global: string; functions: Record<string, (input: unknown) => Promise<unknown>> }[]
    signal?: AbortSignal
  }): Promise<{ logs: string[]; error?: { kind: string; message: string } }>
}

/** DSH's `run_code` stays, with its scheduling and logging of nested calls. Only the runtime behind it is ours. */
function runCells(ctx: Cordis, scope: Scope, runner: CodeRunner): void {
  // A request to the runtime does not say whose it is.
  const calls = new AsyncLocalStorage<Execution>()
  scope.defer(() => calls.disable())
  const describe = toolLister(ctx, scope)
  listen(ctx, scope, 'tools/execute', (call: Execution, next: () => unknown) =>
    call.name === RUN_CODE ? calls.run(call, next) : next(),
  )
  wrapMethod(scope, service<CodeRuntime>(ctx, 'codeRuntime'), 'run', (stock) => async (request) => {
    const call = calls.getStore()
    const functions = request.bindings.find(({ global }) => global === 'tools')?.functions
    if (!call?.agent || !functions) return stock(request)
    const edit = runner.editTool.name
    const { output, error } = await runner.run({
      chat: call.agent.id,
      code: request.program,
      seq: positionOfCall(call),
      tools: describe(
        call.agent,
        Object.keys(functions).filter((name) => name !== edit),
      ),
      callTool: async (name, input) => functions[name]?.(input),
      spellEdit: (input) => `${edit}(${JSON.stringify(input)})`,
      signal: request.signal ?? call.signal,
    })
    const logs = output ? [output] : []
    return error ? { logs, error: { ...error, kind: error.kind === 'crash' ? 'worker-exit' : error.kind } } : { logs }
  })
}

function takeOver(ctx: Cordis, scope: Scope, runner: CodeRunner): void {
  runCells(ctx, scope, runner)
  offerEditTool(ctx, scope, runner.editTool)
  listen(
    ctx,
    scope,
    'system-prompt/assemble',
    async (_draft: Assembly, { agent }: { agent?: Agent }, next: () => Promise<Assembly>) => {
      const assembly = await next()
      if (!agent || !offersCells(assembly.tools)) return assembly
      if (agent.status === 'running') runner.expect(agent.id)
      return reword(assembly, runner, true)
    },
  )
  redirectMiscalls(ctx, scope)
}

export const codeRunner: Adapter<CodeRunnerPort> = {
  needs: ['agents.get', 'codeRuntime.run', 'tools.get', 'tools.register', 'tools.execute', 'tools.presentAs'],
  check: (ctx) =>
    service<CodeRuntime>(ctx, 'codeRuntime').language === 'typescript' ? undefined : 'a TypeScript codeRuntime',
  open: (ctx, scope) => ({
    takeOver: (runner) => takeOver(ctx, scope, runner),
    writesCells(chat) {
      const agent = liveAgent(ctx, chat)
      return !!agent && !!service<Tools>(ctx, 'tools').get(RUN_CODE, agent)
    },
    cellsOf: (chat, seq) => [...cellsBackwards(logOf(liveAgent(ctx, chat)), seq)].reverse(),
    positionOf: (chat) => logOf(liveAgent(ctx, chat)).length,
  }),
}
