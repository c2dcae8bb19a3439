/** Times cells as the user waits for them: from the model's reply to its next request. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { ChatDriver } from '../dev/driver/chat.ts'
import { startHost, type Host } from '../dev/driver/host.ts'
import { runCode, textOf, type ModelRequest, type Reply, type Step } from '../dev/driver/model.ts'
import { withProbe } from '../tests/support/probe.ts'
import { median } from './harness.ts'

export const TRIVIAL = runCode('return 1 + 1')
/** A probe answers it at once in place of DSH's runtime. That is the floor: all that DSH itself does in such a step. */
export const FREE_CELL = runCode('return 0 // free')
const probe = withProbe(`
  export const inject = ['codeRuntime']
  export function apply(ctx) {
    const runtime = ctx.codeRuntime[Symbol.for('cordis.original')]
    const { run } = runtime
    runtime.run = async function (request) {
      return request.program.endsWith('// free') ? { logs: ['0'] } : run.call(this, request)
    }
  }`)

/** The other features that watch tool calls are timed elsewhere. */
export async function startBenchHost(stock = false): Promise<Host> {
  const config = { worktree: { enabled: false }, files: { enabled: false } }
  const host = await startHost({ ...probe, ...(stock ? { stock } : { config }) })
  // A long chat must not be compacted in the middle of a measurement.
  host.model.promptTokens = () => 1000
  return host
}

export const newChat = (host: Host): Promise<ChatDriver> =>
  host.newChat(host.folder({ 'a.txt': 'alpha' }), { ptc: true })

let turns = 0

/** Runs one turn, and gives the median time of its steps. Requests are dropped, or a long chat's would fill the heap. */
export async function timeSteps(host: Host, chat: ChatDriver, replies: Reply[], thinkMs = 0): Promise<number> {
  const times: number[] = []
  const done = Promise.withResolvers<void>()
  let previous: ModelRequest | undefined
  const step: Step = async (request) => {
    if (previous) {
      const result = textOf(request.messages.findLast(({ role }) => role === 'tool')!)
      if (result.startsWith('Error')) done.reject(new Error(result))
      times.push(request.receivedAt - previous.repliedAt!)
    }
    previous = request
    host.model.requests.length = 0
    const reply = replies[times.length]
    if (reply === undefined) done.resolve()
    else if (thinkMs > 0) await sleep(thinkMs)
    return reply ?? 'Done.'
  }
  await chat.send(`Turn ${++turns}.`, Array<Step>(replies.length + 1).fill(step))
  await done.promise
  await chat.idle()
  return median(times)
}

export const times = (count: number, reply: Reply): Reply[] => Array<Reply>(count).fill(reply)
