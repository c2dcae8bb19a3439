/** Opening and closing things many times leaves no process or handle behind. It reads /proc, so it needs Linux. */
import { readdirSync, rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, expect, test } from 'vitest'
import { patchProfile } from '../../dev/driver/dsh.ts'
import { runCode } from '../../dev/driver/model.ts'
import { childrenOf } from '../../dev/driver/processes.ts'
import { newSide } from '../../dev/driver/side-chats.ts'
import { attachTab } from '../../dev/driver/terminal-socket.ts'
import { plainShell } from '../../dev/driver/terminal.ts'
import { setUpDesk } from '../support/desk.ts'
import { featuresNotOn, FULL, timeout } from './support.ts'

const [CYCLES, RELOADS] = FULL ? [500, 50] : [3, 2]
/** Idle keep-alive sockets come and go. */
const SPARE_HANDLES = 4
/** DSH's file watcher drops a change that comes within 50 ms of the one before. */
const WATCHER_PAUSE_MS = 300

const env = plainShell()
const desk = setUpDesk({ env })
afterAll(() => rmSync(env.HOME, { recursive: true }))
const handles = () => readdirSync(`/proc/${desk.process.pid}/fd`).length

async function expectNoGrowth(times: number, cycle: () => Promise<void>) {
  // The first cycle loads code and opens what stays open.
  await cycle()
  await expect
    .poll(() => childrenOf(desk.process.pid).filter(({ command }) => !command.includes('program-runner')))
    .toEqual([])
  const before = handles()
  for (let count = 0; count < times; count++) await cycle()
  await expect
    .poll(() => childrenOf(desk.process.pid).filter(({ command }) => !command.includes('program-runner')))
    .toEqual([])
  await expect.poll(handles).toBeLessThanOrEqual(before + Math.min(SPARE_HANDLES, times - 1))
}

test.runIf(process.platform === 'linux')(
  `${CYCLES} cycles of a terminal, a side chat and a kernel`,
  { timeout },
  async () => {
    const chat = await desk.newChat(desk.repo(), { ptc: true })
    await chat.turn('Hello.')
    await expectNoGrowth(CYCLES, async () => {
      const [tab, side] = await Promise.all([attachTab(desk, chat.id), newSide(desk, chat)])
      expect(await side.run(runCode('return 6 * 7'))).toEqual([expect.stringMatching(/^42$/m)])
      await Promise.all([tab.close(), desk.call('side-chat', 'close', { id: side.id })])
      desk.model.requests.length = 0
    })
  },
)

test.runIf(process.platform === 'linux')(
  `${RELOADS} reloads of the plugin with a terminal open`,
  { timeout },
  async () => {
    const chat = await desk.newChat(desk.repo())
    await chat.turn('Hello.')
    const loaded = () =>
      featuresNotOn(desk).then(
        (off) => off.length === 0,
        () => false,
      )
    await expectNoGrowth(RELOADS, async () => {
      const { id } = await attachTab(desk, chat.id)
      for (const disabled of [true, false]) {
        await sleep(WATCHER_PAUSE_MS)
        patchProfile(desk.home, [{ id: 'devdesk', disabled }])
        await expect.poll(loaded).toBe(!disabled)
      }
      await desk.call('terminal', 'close', { chat: chat.id, ids: [id], force: true })
    })
  },
)
