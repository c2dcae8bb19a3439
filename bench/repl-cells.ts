/** Times cells as the user waits for them: from the model's reply to its next request. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { ChatDriver } from '../dev/driver/chat.ts'
import { startHost, type Host } from '../dev/driver/host.ts'
import { call, runCode, textOf, type ModelRequest, type Reply, type Step } from '../dev/driver/model.ts'
import { median } from './harness.ts'

export const TRIVIAL = runCode('return 1 + 1')
/** DSH refuses it without running anything, so it times what a step costs in any case. */
export const NO_CELL = call('no_such_tool')

/** The other features that watch tool calls are timed elsewhere. */
export async function startBenchHost(stock = false): Promise<Host> {
  const host = await startHost(
    stock ? { stock } : { config: { worktree: { enabled: false }, files: { enabled: false } } },
  )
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
      if (result.startsWith('Error') && replies[times.length] !== NO_CELL) done.reject(new Error(result))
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
