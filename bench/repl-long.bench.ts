/** A chat of 1,000 cells. Its baseline is the same chat with the REPL switched off, so that the log is as long. */
import { runCode } from '../dev/driver/model.ts'
import { startCell } from '../tests/support/repl.ts'
import { median, sideBySide, timed, type Benchmark } from './harness.ts'
import { FREE_CELL, newChat, startBenchHost, times, timeSteps, TRIVIAL } from './repl-cells.ts'

const declaration = (n: number): string =>
  n % 4 ? `const value${n} = { id: ${n}, tags: ['a', 'b'] }` : `function helper${n}(x: number) { return x + ${n} }`

const benchmark: Benchmark = async (report) => {
  const host = await startBenchHost()
  try {
    const chat = await newChat(host)
    const tenAReply = Array.from({ length: 100 }, (_, reply) =>
      Array.from({ length: 10 }, (_, at) => runCode(declaration(reply * 10 + at))),
    )
    await timeSteps(host, chat, tenAReply)

    const step =
      (enabled: boolean, reply = TRIVIAL) =>
      async (): Promise<number> => {
        await host.configure('repl', { enabled })
        return timeSteps(host, chat, times(7, reply))
      }
    const ms = await sideBySide(5, { ours: step(true), stock: step(false), floor: step(false, FREE_CELL) })
    const baseline = { name: 'stock', value: ms.stock }
    report({ name: 'Warm trivial cell at cell 1,000', ours: ms.ours, unit: 'ms', baseline, atMost: 0.4 })
    report({ name: 'Its floor, a cell that costs nothing', ours: ms.floor, unit: 'ms', baseline })

    const restores: number[] = []
    for (let round = 0; round < 5; round++) {
      for (const enabled of [false, true]) await host.configure('repl', { enabled })
      restores.push(await timed(() => host.call('repl', 'wake', { chat: chat.id })))
    }
    await timeSteps(host, chat, [runCode("if (helper996(value999.id) !== 1995) throw new Error('Not restored.')")])
    report({ name: 'Restore after 1,000 cells', ours: median(restores), unit: 'ms', atMost: 300 })

    const stops: number[] = []
    const busy = await newChat(host)
    for (let round = 0; round < 5; round++) {
      await startCell(busy, 'await 0; while (true) {}')
      stops.push(await timed(() => host.api.cancel(busy.id).then(() => busy.idle())))
    }
    report({ name: 'Stop in a busy loop, to the end of the turn', ours: median(stops), unit: 'ms', atMost: 250 })
  } finally {
    await host.close()
  }
}

export default benchmark
