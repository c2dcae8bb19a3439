/** The host is killed at random moments of work in all five features. */
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, expect, test } from 'vitest'
import { git } from '../../dev/driver/folders.ts'
import { bash, runCode, write } from '../../dev/driver/model.ts'
import { childrenOf, isRunning } from '../../dev/driver/processes.ts'
import { newSide } from '../../dev/driver/side-chats.ts'
import { attachTab } from '../../dev/driver/terminal-socket.ts'
import { plainShell } from '../../dev/driver/terminal.ts'
import { until } from '../../dev/driver/until.ts'
import { setUpDesk } from '../support/desk.ts'
import { featuresNotOn, FULL, randomInts, timeout } from './support.ts'

const KILLS = Number(process.env.STRESS_KILLS ?? (FULL ? 200 : 2))
/** The kill comes within this long after one of the work's milestones, so every stage is hit on a slow computer too. */
const WINDOW_MS = 400
const MILESTONES = 5

const env = plainShell()
const desk = setUpDesk({ env })
afterAll(() => rmSync(env.HOME, { recursive: true }))
const read = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '')

/** Each effect appends its own word to a file, so a repeat shows. What the model has been told is done must last. */
function work(repo: string, round: number, reached: (milestone: number) => void) {
  const seen = { chats: [] as string[], folder: '', tab: '', written: false, committed: false, standard: '', ptc: '' }
  const host = desk.process.pid
  const standard = async () => {
    const chat = await desk.newChat(repo)
    seen.chats.push((seen.standard = chat.id))
    seen.folder = await chat.folder()
    reached(1)
    await chat.turn(`Work ${round}.`, [
      () => (reached(2), [write('uncommitted.txt', `draft ${round}`), write('committed.txt', `done ${round}`)]),
      () => (
        (seen.written = true),
        reached(3),
        bash('echo bash >> effects.log; git add committed.txt; git commit -qm Work')
      ),
      () => ((seen.committed = true), reached(4), 'Done.'),
    ])
    const [tab, side] = await Promise.all([attachTab(desk, chat.id), newSide(desk, chat)])
    seen.tab = tab.id
    seen.chats.push(side.id)
    tab.type('echo terminal >> effects.log; sleep 600')
    reached(5)
    await side.send(`Aside ${round}.`, [bash('echo side >> effects.log')])
  }
  const ptc = async () => {
    const chat = await desk.newChat(repo, { ptc: true })
    seen.chats.push((seen.ptc = chat.id))
    await chat.run(
      runCode("const kept = [1, 2]; require('fs').appendFileSync('effects.log', 'cell\\n')"),
      // A message that was still queued runs after the restart, when nobody would end this loop.
      () => (desk.process.pid === host ? runCode('while (true) {}') : 'Done.'),
    )
  }
  // Both end in an error when the host dies under them.
  return { seen, ended: Promise.allSettled([standard(), ptc()]) }
}

test(`${KILLS} kills lose nothing, repeat nothing and leave nothing running`, { timeout }, async () => {
  for (const [round, random] of (await randomInts(KILLS, (MILESTONES + 1) * WINDOW_MS - 1)).entries()) {
    const repo = desk.repo({ 'README.md': '# Sample\n', '.gitignore': 'effects.log\n' })
    const milestone = FULL ? Math.floor(random / WINDOW_MS) : [1, MILESTONES][round % 2]
    const moment = Promise.withResolvers<void>()
    const { seen, ended } = work(repo, round, (reached) => reached >= milestone && moment.resolve())
    if (milestone > 0) await moment.promise
    await sleep(random % WINDOW_MS)
    const children = childrenOf(desk.process.pid)
    await desk.restart('SIGKILL', () => ended)
    const where = `round ${round}, milestone ${milestone}`

    expect(await featuresNotOn(desk), where).toEqual([])
    await expect.poll(() => children.filter(({ pid }) => isRunning(pid)), { message: where }).toEqual([])
    const listed = (await desk.api.listChats()).filter(({ id }) => seen.chats.includes(id))
    for (const { id } of listed) await desk.api.log(id)
    for (const { id } of listed.filter((chat) => chat.id === seen.standard || chat.id === seen.ptc)) {
      let answered = false
      const last = () => ((answered = true), 'Yes.')
      await desk.chat(id).send(`Still there ${round}?`, id === seen.ptc ? [runCode('return 1'), last] : [last])
      await until(`an answer after ${where}`, () => answered)
    }
    if (seen.tab) await (await attachTab(desk, seen.standard, seen.tab)).close()

    const lost = [
      seen.written && read(join(seen.folder, 'uncommitted.txt')) !== `draft ${round}` && 'the uncommitted file',
      seen.committed && git(seen.folder, 'show', 'HEAD:committed.txt') !== `done ${round}` && 'the commit',
    ]
    expect(lost.filter(Boolean), where).toEqual([])
    for (const { folder } of listed) {
      const effects = read(join(folder!, 'effects.log')).split('\n')
      expect(effects, where).toEqual([...new Set(effects)])
    }
    const stray = () =>
      git(repo, 'for-each-ref', '--format=%(refname:short) %(worktreepath)', 'refs/heads')
        .split('\n')
        .filter((line) => !/ ./.test(line))
    await expect.poll(stray, { message: where }).toEqual([])
    expect(git(repo, 'status', '--porcelain', '--ignored'), where).toBe('')
    desk.model.requests.length = 0
  }
})
