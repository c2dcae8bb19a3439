/** DSH's `run_code` stays, with its approvals, scheduling and logging. Only the runtime behind it is ours. */
import { AsyncLocalStorage } from 'node:async_hooks'
import type { Adapter } from '../../common/adapter.ts'
import { listen, service, wrapMethod, type Cordis } from '../../common/cordis.ts'
import { liveAgent, logOf, type Agent, type Session } from '../../common/host/agent.ts'
import { positionOfCall, redirectMiscalls, toolLister } from '../../common/host/cells.ts'
import { offersCells, RUN_CODE, type Assembly, type Execution } from '../../common/host/code-mode.ts'
import { reword } from '../../common/host/code-prompt.ts'
import type { CellResult, CodeRunner, CodeRunnerPort } from '../../ports/host/code-runner.ts'
import type { Scope } from '../../ports/scope.ts'
import { offerEditTool, revisedCells } from './edit-tool.ts'
import { EXECUTOR_NEEDS, plainResult, writesCells } from './ptc.ts'

interface Spec {
  program: string
  bindings: { global: string; functions: Record<string, (input: unknown) => Promise<unknown>> }[]
  timeoutMs: number | null
  sandboxPolicy?: { mode: string }
  signal?: AbortSignal
}

interface PtcRuntime {
  language: string
  isolation: string
  run: (spec: Spec) => Promise<object>
}

interface SystemPrompt {
  assemble: (context?: { agent?: Agent }) => Promise<Assembly>
}

const ESCALATION =
  ' With sandbox_permissions, the code runs once in a fresh process, without the variables of earlier cells.'

/** 0.2.2 reads `logs`, and later releases `output`. */
function resultOf({ output: text, error }: CellResult, images: object[]): object {
  const logs = text ? [text] : []
  const output = [
    ...logs.map(() => ({ type: 'text', text })),
    ...images.map((attachment) => ({ type: 'image', attachment })),
  ]
  return {
    logs,
    output,
    ...(error && { error: { ...error, kind: error.kind === 'crash' ? 'worker-exit' : error.kind } }),
  }
}

function runCells(ctx: Cordis, scope: Scope, runner: CodeRunner): void {
  // A spec does not say which call it is for. Nested calls are recorded too, since a tool may use the runtime itself.
  const calls = new AsyncLocalStorage<Execution>()
  scope.defer(() => calls.disable())
  listen(ctx, scope, 'tools/execute', (call: Execution, next: () => unknown) => calls.run(call, next))
  const describe = toolLister(ctx, scope)
  const edit = runner.editTool.name
  /** By the token of each call that we are running. */
  const running = new Map<symbol | undefined, { revision?: string }>()
  offerEditTool(ctx, scope, runner.editTool, (call, { code }) => {
    const cell = running.get((call as Execution & { parent?: symbol }).parent)
    if (!cell || cell.revision !== undefined)
      throw new Error(`Call ${edit} once, alone in a cell, and without sandbox_permissions.`)
    cell.revision = code
  })

  wrapMethod(scope, service<PtcRuntime>(ctx, 'ptcRuntime'), 'run', (stock) => async (spec) => {
    const call = calls.getStore()
    const functions = spec.bindings.find(({ global }) => global === 'tools')?.functions
    if (call?.name !== RUN_CODE || !call.agent || !functions) return stock(spec)
    const { agent } = call
    // An approved escalation is for one program. Our process outlives the program, so it must not get those rights.
    const standing = service<{ resolve(of: { session: Session }): { mode: string } }>(ctx, 'sandboxPolicy').resolve(
      agent,
    )
    if (spec.sandboxPolicy && spec.sandboxPolicy.mode !== standing.mode) return stock(spec)

    const asked = (call.arguments as { timeoutMs?: number }).timeoutMs !== undefined && spec.timeoutMs
    const deadline = asked ? AbortSignal.timeout(Math.ceil(asked)) : undefined
    const images: object[] = []
    const run = (code: string): Promise<CellResult> =>
      runner.run({
        chat: agent.id,
        code,
        seq: positionOfCall(call),
        tools: describe(agent, Object.keys(functions)),
        async callTool(name, input) {
          const result = await functions[name]?.(input)
          return name === edit ? undefined : plainResult(result, images)
        },
        spellEdit: (input) => `await tools.${edit}(${JSON.stringify(input)})`,
        signal: AbortSignal.any([spec.signal ?? call.signal, ...(deadline ? [deadline] : [])]),
      })
    const cell: { revision?: string } = {}
    running.set(call.token, cell)
    try {
      let result = await run(spec.program)
      if (cell.revision !== undefined && !result.error) result = await run(cell.revision)
      if (deadline?.aborted && result.error?.kind === 'abort')
        result.error = {
          kind: 'timeout',
          message: `The cell ran for longer than timeoutMs (${asked}). ${result.error.message}`,
        }
      return resultOf(result, images)
    } finally {
      running.delete(call.token)
    }
  })
}

/** From 0.2.3 the guidance teaches `inspect`, which only DSH's own runtime has. */
function withoutInspect(text: string): string {
  return text
    .replace(
      /^- Show selected values.*`inspect\(.*$/m,
      '- Emit results with `return` or `console.log`. Images are attached after the run.',
    )
    .replace(/^declare function inspect\(.*\n\n?/m, '')
}

/** DSH takes the tool list from its providers, whatever the assembly's listeners do, so this changes the finished one. */
function rewordPrompts(ctx: Cordis, scope: Scope, runner: CodeRunner): void {
  wrapMethod(scope, service<SystemPrompt>(ctx, 'systemPrompt'), 'assemble', (assemble) => async (context) => {
    const assembly = await assemble(context)
    if (!context?.agent || !offersCells(assembly.tools)) return assembly
    if (context.agent.status === 'running') runner.expect(context.agent.id)
    const wording = { ...runner.wording, tool: runner.wording.tool + ESCALATION }
    const worded = reword(assembly, { ...runner, wording }, false)
    const sections = worded.sections.map((section) =>
      section.name === 'tools:sdk' ? { ...section, text: withoutInspect(section.text) } : section,
    )
    return { ...worded, sections }
  })
}

export const codeRunner: Adapter<CodeRunnerPort> = {
  needs: [
    ...EXECUTOR_NEEDS,
    'agents.get',
    'ptcRuntime.run',
    'sandboxPolicy.resolve',
    'systemPrompt.assemble',
    'tools.get',
    'tools.register',
  ],
  check(ctx) {
    const { language, isolation } = service<PtcRuntime>(ctx, 'ptcRuntime')
    if (language !== 'typescript') return 'a TypeScript ptcRuntime'
    // A container or another computer confines a program more than a process of ours would be.
    return isolation === 'process' ? undefined : 'a ptcRuntime that runs programs in a local process'
  },
  open(ctx, scope) {
    let editTool: string | undefined
    return {
      takeOver(runner) {
        editTool = runner.editTool.name
        runCells(ctx, scope, runner)
        rewordPrompts(ctx, scope, runner)
        redirectMiscalls(ctx, scope)
      },
      writesCells(chat) {
        const agent = liveAgent(ctx, chat)
        return !!agent && writesCells(ctx, agent)
      },
      cellsOf: (chat, seq) => [...revisedCells(logOf(liveAgent(ctx, chat)), editTool, seq)].reverse(),
      positionOf: (chat) => logOf(liveAgent(ctx, chat)).length,
    }
  },
}
