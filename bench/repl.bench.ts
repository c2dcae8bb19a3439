/** The REPL against stock `run_code`, in two real hosts that take turns. */
import type { Host } from '../dev/driver/host.ts'
import { runCode, type Reply } from '../dev/driver/model.ts'
import { until } from '../dev/driver/until.ts'
import { kernelsOf } from '../tests/support/repl.ts'
import { sideBySide, type Benchmark } from './harness.ts'
import { FREE_CELL, newChat, startBenchHost, times, timeSteps, TRIVIAL } from './repl-cells.ts'

const NESTED = runCode("for (let n = 0; n < 200; n++) await tools.read({ file_path: 'a.txt' })")
const HOT_LOOPS = {
  integers: 'let sum = 0\nfor (let n = 0; n < 3e8; n++) sum = (sum + n) | 0\nreturn sum',
  fractions: 'let x = 0, y = 1\nfor (let n = 0; n < 1e8; n++) { x += y * 1e-6; y -= x * 1e-6 }\nreturn x',
  'a sieve':
    'const seen = new Uint8Array(3e7)\nlet count = 0\nfor (let n = 2; n < seen.length; n++) if (!seen[n]) { count++; for (let m = 2 * n; m < seen.length; m += n) seen[m] = 1 }\nreturn count',
}
const FIFTY_MB = runCode(
  'const rows = Array.from({ length: 200_000 }, (_, id) => ({ id, text: String(id).padEnd(240, "x") }))',
)

const benchmark: Benchmark = async (report) => {
  const [ours, stock] = await Promise.all([startBenchHost(), startBenchHost(true)])
  async function compare(name: string, atMost: number, rounds: number, measure: (host: Host) => Promise<number>) {
    const ms = await sideBySide(rounds, { ours: () => measure(ours), stock: () => measure(stock) })
    report({ name, ours: ms.ours, unit: 'ms', baseline: { name: 'stock', value: ms.stock }, atMost })
  }
  /** A chat on each host, after its first cells. */
  async function warmChats(): Promise<(replies: Reply[]) => (host: Host) => Promise<number>> {
    const chats = new Map([
      [ours, await newChat(ours)],
      [stock, await newChat(stock)],
    ])
    for (const [host, chat] of chats) await timeSteps(host, chat, times(5, TRIVIAL))
    return (replies) => (host) => timeSteps(host, chats.get(host)!, replies)
  }

  try {
    const warm = await warmChats()
    const [trivial, free] = [warm(times(5, TRIVIAL)), warm(times(5, FREE_CELL))]
    const ms = await sideBySide(15, {
      ours: () => trivial(ours),
      stock: () => trivial(stock),
      floor: () => free(stock),
    })
    const baseline = { name: 'stock', value: ms.stock }
    report({ name: 'Warm trivial cell', ours: ms.ours, unit: 'ms', baseline, atMost: 0.4 })
    report({ name: 'Its floor, a cell that costs nothing', ours: ms.floor, unit: 'ms', baseline })
    report({ name: 'Idle kernel', ours: kernelsOf(ours.process.pid)[0]!.kilobytes / 1024, unit: 'MB', atMost: 100 })
    for (const [name, code] of Object.entries(HOT_LOOPS))
      await compare(`Hot loop, ${name}`, 1.1, 5, (await warmChats())([runCode(code)]))

    const holding = await warmChats()
    await holding([FIFTY_MB])(ours)
    await compare('Warm trivial cell, holding 50 MB', 0.4, 7, holding(times(5, TRIVIAL)))
    await compare('First cell of a chat', 1, 5, async (host) => timeSteps(host, await newChat(host), [TRIVIAL], 300))
    await compare('200 nested tool calls', 1.1, 7, (await warmChats())([NESTED]))

    await ours.configure('repl', { idleSeconds: 1 })
    await until('eviction', () => kernelsOf(ours.process.pid).length === 0, 10_000).catch(() => {})
    report({ name: 'Kernels after eviction', ours: kernelsOf(ours.process.pid).length, unit: 'processes', atMost: 0 })

    const chat = await newChat(ours)
    const size = async (enabled: boolean): Promise<number> => {
      await ours.configure('repl', { enabled })
      const { messages, tools } = (await chat.turn(`With the REPL: ${enabled}.`)).requests[0]!
      return Buffer.byteLength(JSON.stringify([messages[0], tools]))
    }
    const added = (await size(true)) - (await size(false))
    report({ name: 'Added to each request', ours: added, unit: 'bytes', atMost: 1500 })
  } finally {
    await Promise.all([ours.close(), stock.close()])
  }
}

export default benchmark
