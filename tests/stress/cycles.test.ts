/** Opening and closing things many times leaves no memory, handle or process behind. It reads /proc, so it needs Linux. */
import { readdirSync, rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { patchProfile } from '../../dev/driver/dsh.ts'
import { startHost, type Host } from '../../dev/driver/host.ts'
import { runCode } from '../../dev/driver/model.ts'
import { childrenOf } from '../../dev/driver/processes.ts'
import { newSide } from '../../dev/driver/side-chats.ts'
import { attachTab } from '../../dev/driver/terminal-socket.ts'
import { plainShell } from '../../dev/driver/terminal.ts'
import { setUpDesk } from '../support/desk.ts'
import { withProbe } from '../support/probe.ts'
import { featuresNotOn, FULL, timeout } from './support.ts'

const CYCLES = Number(process.env.STRESS_CYCLES ?? (FULL ? 500 : 3))
const RELOADS = Number(process.env.STRESS_RELOADS ?? (FULL ? 50 : 2))
/** These load and compile code, and open what stays open. */
const WARM_UP = FULL ? 10 : 1
/** Idle keep-alive sockets come and go. */
const SPARE_HANDLES = 4
/** The heap varies by this much with what V8 has compiled. */
const SPARE_BYTES = 4e6
/** A closed side chat keeps its record, and its entries in DSH's indexes. */
const BYTES_A_CLOSED_CHAT = 10_000
/** DSH's file watcher drops a change that comes within 50 ms of the one before. */
const WATCHER_PAUSE_MS = 300

const probe = withProbe(`
  export const inject = ['webServer']
  export const apply = (ctx) => void ctx.webServer.register({ kind: 'exact', path: '/memory', async handler(_request, response) {
    for (let round = 0; round < 3; round++) await gc({ type: 'major', execution: 'async' })
    const { heapUsed, external } = process.memoryUsage()
    response.end(String(heapUsed + external))
  } })`)
const env = { ...plainShell(), NODE_OPTIONS: '--expose-gc' }
const desk = setUpDesk({ env, ...probe })
afterAll(() => rmSync(env.HOME, { recursive: true }))

/** Fails if a process or a handle is left. At full size it gives the growth of the heap and buffers, in bytes. */
async function growthOver(host: Host, times: number, cycle: () => Promise<void>) {
  const handles = () => readdirSync(`/proc/${host.process.pid}/fd`).length
  async function repeat(count: number) {
    for (let done = 0; done < count; done++) await cycle()
    // The helper that starts git stays, once.
    await expect
      .poll(() =>
        childrenOf(host.process.pid)
          .map(({ command }) => command)
          .join('\n'),
      )
      .toMatch(/^(.*program-runner\.js.*)?$/)
    return FULL ? Number(await (await fetch(`${host.url}/memory`)).text()) : 0
  }
  const before = { bytes: await repeat(WARM_UP), handles: handles() }
  const growth = (await repeat(times)) - before.bytes
  await expect.poll(handles).toBeLessThanOrEqual(before.handles + Math.min(SPARE_HANDLES, times - 1))
  if (FULL)
    console.log(
      `${times} times: ${before.bytes} bytes grew by ${growth}; ${before.handles} handles became ${handles()}.`,
    )
  return growth
}

async function longChat(host: Host) {
  const chat = await host.newChat(host.repo(), { ptc: true })
  await chat.turn('Hello.', ['A long answer. '.repeat(FULL ? 5000 : 1)])
  return chat
}

describe.runIf(process.platform === 'linux')('nothing is left', { timeout }, () => {
  test(`after ${CYCLES} cycles of a terminal, a side chat and a kernel`, async () => {
    const chat = await longChat(desk)
    const growth = await growthOver(desk, CYCLES, async () => {
      const [tab, side] = await Promise.all([attachTab(desk, chat.id), newSide(desk, chat)])
      expect(await side.run(runCode('return 6 * 7'))).toEqual([expect.stringMatching(/^42$/m)])
      await Promise.all([tab.close(), desk.call('side-chat', 'close', { id: side.id })])
      desk.model.requests.length = 0
    })
    if (!FULL) return
    expect.soft(growth).toBeLessThan(SPARE_BYTES + CYCLES * BYTES_A_CLOSED_CHAT)

    // The nearest that stock DSH has to a closed side chat is an archived fork.
    const stock = await startHost({ stock: true, env, ...probe })
    onTestFinished(() => stock.close())
    const [original, forks] = [await longChat(stock), Math.min(CYCLES, 50)]
    const stockGrowth = await growthOver(stock, forks, async () => {
      const sessionId = await stock.api.forkChat(original.id)
      await stock.chat(sessionId).run(runCode('return 6 * 7'))
      await stock.api.rpc('workspace.archiveSession', { sessionId })
    })
    expect(growth / CYCLES).toBeLessThan(stockGrowth / forks)
  })

  test(`after ${RELOADS} reloads of the plugin with a terminal, a side chat and a kernel open`, async () => {
    const chat = await desk.newChat(desk.repo(), { ptc: true })
    await chat.turn('Hello.')
    const loaded = () =>
      featuresNotOn(desk).then(
        (off) => off.length === 0,
        () => false,
      )
    const growth = await growthOver(desk, RELOADS, async () => {
      const [{ id }, side] = await Promise.all([
        attachTab(desk, chat.id),
        desk.call('side-chat', 'open', { chat: chat.id }),
      ])
      if (FULL) await desk.chat(side.id).run(runCode('const kept = 7'))
      for (const disabled of [true, false]) {
        await sleep(WATCHER_PAUSE_MS)
        patchProfile(desk.home, [{ id: 'devdesk', disabled }, ...probe.rows])
        await expect.poll(loaded).toBe(!disabled)
      }
      await desk.call('terminal', 'close', { chat: chat.id, ids: [id], force: true })
    })
    expect(growth).toBeLessThan(SPARE_BYTES)
  })
})
