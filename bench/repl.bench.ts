/** The REPL against stock `run_code`: the time from the model's reply to its next request, in two real hosts. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { ChatDriver } from '../dev/driver/chat.ts'
import { startHost, type Host } from '../dev/driver/host.ts'
import { runCode, textOf, type ModelRequest, type Step } from '../dev/driver/model.ts'
import { until } from '../dev/driver/until.ts'
import { kernelsOf } from '../tests/support/repl.ts'
import { median, sideBySide, timed, type Benchmark } from './harness.ts'

type Pair<Value> = Record<'ours' | 'stock', Value>

const TRIVIAL = 'return 1 + 1'
const NESTED = "for (let n = 0; n < 200; n++) await tools.read({ file_path: 'a.txt' })"
const HOT_LOOP = 'let sum = 0\nfor (let n = 0; n < 3e8; n++) sum = (sum + n) | 0\nreturn sum'
const FIFTY_MB = 'const rows = Array.from({ length: 200_000 }, (_, id) => ({ id, text: String(id).padEnd(240, "x") }))'

const newChat = (host: Host): Promise<ChatDriver> => host.newChat(host.folder({ 'a.txt': 'alpha' }), { ptc: true })
let turns = 0

/** How long each cell of one turn took. Only times are kept, since 1,000 growing requests would fill the heap. */
async function timeCells(host: Host, chat: ChatDriver, codes: string[], thinkMs = 0): Promise<number[]> {
  const times: number[] = []
  const done = Promise.withResolvers<void>()
  let previous: ModelRequest | undefined
  const step: Step = async (request) => {
    const result = textOf(request.messages.findLast(({ role }) => role === 'tool') ?? request.messages[0]!)
    if (previous && result.startsWith('Error')) done.reject(new Error(result))
    if (previous) times.push(request.receivedAt - previous.repliedAt!)
    previous = request
    host.model.requests.length = 0
    const code = codes[times.length]
    if (code === undefined) done.resolve()
    else if (thinkMs > 0) await sleep(thinkMs)
    return code === undefined ? 'Done.' : runCode(code)
  }
  await chat.send(`Turn ${++turns}.`, Array<Step>(codes.length + 1).fill(step))
  await done.promise
  await chat.idle()
  return times
}

const benchmark: Benchmark = async (report) => {
  // A long chat must not be compacted in the middle of a measurement, and the other features are timed elsewhere.
  const config = { worktree: { enabled: false }, files: { enabled: false } }
  const [ours, stock] = await Promise.all([startHost({ config }), startHost({ stock: true })])
  for (const host of [ours, stock]) host.model.promptTokens = () => 1000
  const both = async <Value>(job: (host: Host) => Promise<Value>): Promise<Pair<Value>> => ({
    ours: await job(ours),
    stock: await job(stock),
  })
  async function compare(
    name: string,
    atMost: number | undefined,
    rounds: number,
    measure: (host: Host, side: 'ours' | 'stock') => Promise<number[]>,
  ): Promise<void> {
    const times = await sideBySide(rounds, {
      ours: async () => median(await measure(ours, 'ours')),
      stock: async () => median(await measure(stock, 'stock')),
    })
    report({ name, ours: times.ours, unit: 'ms', baseline: { name: 'stock', value: times.stock }, atMost })
  }
  const repeat = (chats: Pair<ChatDriver>, code: string, count: number) => (host: Host, side: 'ours' | 'stock') =>
    timeCells(host, chats[side], Array<string>(count).fill(code))

  try {
    const chats = await both(newChat)
    await both((host) => repeat(chats, TRIVIAL, 10)(host, host === ours ? 'ours' : 'stock'))
    await compare('Warm trivial cell', 0.4, 5, repeat(chats, TRIVIAL, 10))
    const [kernel] = kernelsOf(ours.process.pid)
    report({ name: 'Idle kernel', ours: kernel!.kilobytes / 1024, unit: 'MB', atMost: 100 })

    await compare('Hot loop', 1.1, 3, repeat(chats, HOT_LOOP, 1))
    await timeCells(ours, chats.ours, [FIFTY_MB])
    await compare('Warm trivial cell, holding 50 MB', 0.4, 5, repeat(chats, TRIVIAL, 10))
    await compare('First cell of a chat', 1, 5, async (host) => timeCells(host, await newChat(host), [TRIVIAL], 300))
    await compare('200 nested tool calls', 1.1, 5, repeat(await both(newChat), NESTED, 1))

    // Stock keeps nothing between cells, so a fork of the same chat with the REPL off is its baseline.
    const long = await newChat(ours)
    const declarations = Array.from({ length: 1000 }, (_, n) =>
      n % 4 ? `const value${n} = { id: ${n}, tags: ['a', 'b'] }` : `function helper${n}(x: number) { return x + ${n} }`,
    )
    await timeCells(ours, long, declarations)
    const atLength = (enabled: boolean) => async (): Promise<number> => {
      await ours.configure('repl', { enabled })
      return median((await timeCells(ours, long, Array<string>(11).fill(TRIVIAL))).slice(1))
    }
    const late = await sideBySide(3, { on: atLength(true), off: atLength(false) })
    const baseline = { name: 'stock', value: late.off }
    report({ name: 'Warm trivial cell at cell 1,000', ours: late.on, unit: 'ms', baseline, atMost: 0.4 })

    const restores: number[] = []
    for (let round = 0; round < 5; round++) {
      for (const enabled of [false, true]) await ours.configure('repl', { enabled })
      restores.push(await timed(() => ours.call('repl', 'wake', { chat: long.id })))
    }
    await timeCells(ours, long, ["if (helper996(value999.id) !== 1995) throw new Error('It was not restored.')"])
    report({ name: 'Restore after 1,000 cells', ours: median(restores), unit: 'ms', atMost: 300 })

    await ours.configure('repl', { idleSeconds: 1 })
    await until('eviction', () => kernelsOf(ours.process.pid).length === 0, 5000).catch(() => {})
    report({ name: 'Kernels after eviction', ours: kernelsOf(ours.process.pid).length, unit: 'processes', atMost: 0 })

    const sized = await newChat(ours)
    const size = async (enabled: boolean): Promise<number> => {
      await ours.configure('repl', { enabled })
      const { messages, tools } = (await sized.turn(`Turn ${++turns}.`)).requests[0]!
      return Buffer.byteLength(JSON.stringify([messages[0], tools]))
    }
    report({
      name: 'Added to each request',
      ours: (await size(true)) - (await size(false)),
      unit: 'bytes',
      atMost: 1500,
    })
  } finally {
    await Promise.all([ours.close(), stock.close()])
  }
}

export default benchmark
