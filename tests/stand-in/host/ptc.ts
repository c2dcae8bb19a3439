/** After core/tool-executor-ptc/src/ptc.ts, ptc-runtime/ptc-runtime/src/types.ts and ptc-runtime-node/src/index.ts. */
import { LATER } from './release.ts'

class PtcInspectableValue {
  value: object
  constructor(value: object) {
    this.value = value
  }
}

const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor

export function providePtc(ctx) {
  ctx.provide('ptcRuntime', {
    language: 'typescript',
    isolation: 'process',
    async run({ program, bindings: [{ functions }] }) {
      const text = String(await new AsyncFunction('tools', program)(functions))
      return LATER ? { output: [{ type: 'text', text }] } : { logs: [text] }
    },
  })

  async function execute({ code, description, timeoutMs = 120_000, sandbox_permissions }, call) {
    if (!description) throw Object.assign(new Error('invalid arguments'), { code: 'INVALID_ARGS' })
    const { agent, signal, rootCallId } = call
    let count = 0
    const bind = (name: string) => async (input) => {
      const callId = `${call.callId}:ptc:${++count}`
      const result = await ctx
        .get('tools')
        .dispatch({ name, arguments: input, callId, rootCallId, agent, signal, parent: call.token })
      const { isError, content, meta } = result
      agent.session.append('tool/ptc-dispatch', {
        rootCallId,
        subCallId: callId,
        name,
        isError,
        content,
        ...(meta && { meta }),
      })
      if (isError) throw new Error(result.error.message)
      return LATER && typeof result.value === 'object' ? new PtcInspectableValue(result.value) : result.value
    }
    const functions = Object.fromEntries(
      ctx
        .get('tools')
        .schemas(agent)
        .map(({ name }) => [name, bind(name)]),
    )
    // Every escalation counts as approved.
    const standing = ctx.get('sandboxPolicy').resolve(agent)
    const sandboxPolicy = { ...standing, mode: sandbox_permissions ?? standing.mode }
    const cwd = await ctx.get('workingDirectory').ensure(agent)
    const result = await ctx
      .get('ptcRuntime')
      .run({ program: code, bindings: [{ global: 'tools', functions }], cwd, sandboxPolicy, timeoutMs, signal })
    const text = LATER ? result.output.map((block) => block.text).join('') : result.logs.join('\n')
    if (!result.error) return text
    const message = `code run failed (${result.error.kind}): ${result.error.message}${text && `\nCaptured output:\n${text}`}`
    throw Object.assign(new Error(message), { code: 'CODE_RUN_FAILED' })
  }

  ctx.provide('standInRunCode', {
    name: 'run_code',
    description: 'Execute a TypeScript program.',
    parameters: { type: 'object', properties: { code: { type: 'string' }, description: { type: 'string' } } },
    output: { render: (_input, text: string) => [{ type: 'text', text }] },
    execute,
  })
}
