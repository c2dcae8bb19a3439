/** After core/tools/src/{index,pipeline}.ts, core/tool-executor-ptc/src/index.ts and core/system-prompt/src/index.ts. */
import { LATER } from './release.ts'

const schemaOf = ({ name, description, parameters }) => ({ name, description, parameters })
const failure = (error) => ({
  isError: true,
  error: { message: error.message, code: error.code ?? 'UNKNOWN' },
  content: [{ type: 'text', text: `Error: ${error.message}` }],
})

export function provideTools(ctx) {
  const [registered, guards] = [new Map(), new Set<Function>()]
  const isPtc = (agent) => ctx.get('agentPresets').composedPreset(agent.ctx) === 'ptc'
  const admitted = (agent) =>
    [...registered.values()].filter(({ when }) => !when || when({ agent })).map(({ tool }) => tool)
  const offered = (agent) => (isPtc(agent) ? [ctx.get('standInRunCode')] : admitted(agent))

  async function body(tool, call) {
    try {
      const value = await tool.execute(call.arguments, call)
      const meta = tool.output.presentationMeta?.(call.arguments, value)
      return { isError: false, value, content: tool.output.render(call.arguments, value), ...(meta && { meta }) }
    } catch (error) {
      return failure(error)
    }
  }

  /** One call through the pipeline. A call from a cell has a `parent`. */
  async function dispatch(input) {
    const call = { rootCallId: input.callId, ...input, token: Symbol('call') }
    const tool = (call.parent ? admitted : offered)(call.agent).find(({ name }) => name === call.name)
    if (!tool) return failure({ message: `unknown tool "${call.name}"`, code: 'UNKNOWN_TOOL' })
    const { reason } = await ctx.waterfall('tools/pre-execute', call, async () => ({ kind: 'allow' }))
    const denial = reason ?? [...guards].map((guard) => guard(call)).find(Boolean)
    if (denial) return failure({ message: denial })
    const result = await ctx.waterfall('tools/execute', call, () => body(tool, call))
    const { content = result.content } = await ctx.waterfall('tools/post-execute', call, result, async () => ({
      kind: 'accept',
    }))
    return { ...result, content }
  }

  ctx.provide('tools', {
    register(tool, { when } = {}) {
      if (registered.has(tool.name) || tool.name === 'run_code')
        throw new Error(`tool "${tool.name}" is already registered`)
      registered.set(tool.name, { tool, when })
      ctx.emit('tools/change')
      return () => void (registered.delete(tool.name), ctx.emit('tools/change'))
    },
    get: (name: string) => registered.get(name)?.tool,
    schemas: (agent) => admitted(agent).map(schemaOf),
    guard: (guard) => (guards.add(guard), () => void guards.delete(guard)),
    selectExecutor: (agent) => ({ describe: () => ({ schemas: offered(agent).map(schemaOf) }) }),
    execute: () => Promise.reject(new Error('Batches are not part of the stand-in.')),
    dispatch,
  })

  const sdk = (agent) =>
    [
      '`run_code` takes two required arguments.',
      LATER
        ? '- Show selected values and images with `inspect(...values)`.\ndeclare function inspect(...values: unknown[]): void;'
        : '',
      JSON.stringify(admitted(agent).map(schemaOf)),
    ].join('\n\n')
  const [sections, variables] = [new Set(), new Map()]
  ctx.provide('systemPrompt', {
    section: (section) => (sections.add(section), () => void sections.delete(section)),
    variable: (name: string, provide) => (variables.set(name, provide), () => void variables.delete(name)),
    async assemble(context) {
      const { agent } = context
      const draft = {
        sections: [
          { name: 'identity', text: 'You are a stand-in.' },
          ...(isPtc(agent) ? [{ name: 'tools:sdk', text: sdk(agent), interpolate: false }] : []),
          ...sections,
        ],
        variables: Object.fromEntries([...variables].map(([name, provide]) => [name, provide(context)])),
      }
      await ctx.get('workingDirectory').ensure(agent)
      // Listeners cannot change the tools.
      return {
        ...(await ctx.waterfall('system-prompt/assemble', draft, context, async () => draft)),
        tools: offered(agent).map(schemaOf),
      }
    },
  })
}
