/** The host is killed at random moments of work in all five features. It reads /proc, so it needs Linux. */
import { globSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, describe, expect, test } from 'vitest'
import type { ChatDriver } from '../../dev/driver/chat.ts'
import { git } from '../../dev/driver/folders.ts'
import { runCode, textOf } from '../../dev/driver/model.ts'
import { processes } from '../../dev/driver/processes.ts'
import { attachTab } from '../../dev/driver/terminal-socket.ts'
import { plainShell } from '../../dev/driver/terminal.ts'
import { setUpDesk } from '../support/desk.ts'
import { featuresNotOn, FULL, randomInts, readFeed, timeout } from './support.ts'
import { answers, cellWork, ENDINGS, PROJECT, read, STAGES, standardWork, type Round } from './work.ts'

const KILLS = Number(process.env.STRESS_KILLS ?? (FULL ? 200 : 2))
const AIMS = process.env.STRESS_STAGES?.split(',') ?? (FULL ? STAGES : ['first message', 'aside'])
const moments = await randomInts(KILLS, 1000)
const rounds = moments.map((moment, number) => ({ number, stage: AIMS[number % AIMS.length], part: moment / 1000 }))

const env = plainShell()
const desk = setUpDesk({ env })
/** How long each stage last took, so that kills spread over all of it on any computer. */
const spans = new Map<string, number>()
const hits: string[] = []
afterAll(() => {
  rmSync(env.HOME, { recursive: true })
  if (FULL) console.log(`${hits.length} of ${KILLS} kills came before the end of the stage that they were aimed at.`)
})

/** Everything that a host has started has its HOME, whoever its parent is by now. */
const started = () =>
  readdirSync('/proc').filter((pid) => {
    try {
      return /^\d/.test(pid) && readFileSync(`/proc/${pid}/environ`, 'utf8').includes(env.HOME)
    } catch {
      return false
    }
  })

async function workUntilKilled(round: Round, stage: string, part: number) {
  const reached = Promise.withResolvers<void>()
  let [killed, passed] = [false, false]
  const begin = (name: string) => {
    const start = performance.now()
    if (name === stage) reached.resolve()
    return () => {
      if (killed) return
      spans.set(name, performance.now() - start)
      passed ||= name === stage
    }
  }
  // Both end in an error when the host dies under them. An earlier one is a fault.
  const work = [standardWork(round, begin, stage), cellWork(round, begin)]
  const failed = Promise.all(work).then(() => new Promise(() => {}))
  const span = spans.get(stage) ?? 500
  await Promise.race([failed, reached.promise.then(() => sleep(span * part))]).finally(() => (killed = true))
  if (!passed) {
    hits.push(stage)
    spans.set(stage, span * 1.2)
  }
  let left: string[] = []
  await desk.restart('SIGKILL', async () => {
    await Promise.allSettled(work)
    left = started()
  })
  await expect.poll(() => processes().filter(({ pid }) => left.includes(String(pid)))).toEqual([])
}

/** They are those of some finished cell, or of none. */
async function expectVariables(chat: ChatDriver, question: string) {
  const { messages } = await answers(chat, question, runCode("`kept: ${typeof kept === 'undefined' ? 'none' : kept}`"))
  expect(textOf(messages.findLast(({ role }) => role === 'tool'))).toMatch(/^kept: (none|1,2|1,2,3)$/m)
}

async function expectChatsToWork({ number, chat, ptc, side, tab, written, promoted }: Round, ids: string[]) {
  expect(ids).toEqual(expect.arrayContaining([written && chat.id, promoted].filter(Boolean)))
  const sides = chat ? (await readFeed(desk, 'side-chat/list', chat.id)).value : []
  // A promoted side chat has left the list for a copy, perhaps before the host could say so.
  const copies = ids.filter((id) => !id.startsWith('btw-') && id !== chat?.id && id !== ptc?.id)
  expect(!side || sides.some(({ id }) => id === side.id) || copies.length === 1, 'the side chat').toBe(true)
  for (const id of ids) {
    await desk.api.log(id)
    if (id.startsWith('btw-') && !sides.some((each) => each.id === id && each.open)) continue
    const question = `Is ${id} there after kill ${number}?`
    await (id === ptc?.id ? expectVariables(ptc, question) : answers(desk.chat(id), question))
    expect(await readFeed(desk, 'files/list', id)).toHaveProperty('value.rows')
  }
  if (tab) await (await attachTab(desk, chat.id, tab)).close()
}

/** A branch belongs to a chat's worktree, or to a removed one that can be restored. */
function strayBranches(repo: string, folders: string[]) {
  const isRemoved = (branch: string) => read(desk.home, `devdesk/worktrees/${branch}.json`)?.includes('"removed"')
  return git(repo, 'for-each-ref', '--format=%(refname:short)%00%(worktreepath)', 'refs/heads')
    .split('\n')
    .map((line) => line.split('\0'))
    .filter(([branch, folder]) => (folder ? ![repo, ...folders].includes(folder) : !isRemoved(branch)))
}

describe.runIf(process.platform === 'linux')('after a kill, nothing is lost, repeated or left running', () => {
  const earlier = new Set<string>()

  test.for(rounds)('$number: at $part of $stage', { timeout: 300_000 }, async ({ number, stage, part }) => {
    const repo = desk.repo(PROJECT)
    const round: Round = { host: desk, repo, number }
    for (const { id } of await desk.api.listChats()) earlier.add(id)
    await workUntilKilled(round, stage, part)

    expect(await featuresNotOn(desk)).toEqual([])
    const listed = await desk.api.listChats()
    const chats = listed.filter(({ id }) => !earlier.has(id))
    await ENDINGS[stage]?.recover(round)
    await expectChatsToWork(
      round,
      chats.map(({ id }) => id),
    )

    const { folder, written, committed } = round
    const lost = [
      written && read(folder, 'uncommitted.txt') !== `draft ${number}` && 'the new file',
      committed && read(folder, 'README.md') !== '# Sample\nMore\n' && 'the edit',
      committed && git(folder, 'show', 'HEAD:committed.txt') !== `done ${number}` && 'the commit',
    ]
    expect(lost.filter(Boolean)).toEqual([])
    const folders = chats.map((each) => each.folder)
    for (const each of folders) {
      const effects = read(each, 'effects.log')?.split('\n') ?? []
      expect(effects).toEqual([...new Set(effects)])
    }
    await expect.poll(() => strayBranches(repo, folders)).toEqual([])
    await expect.poll(() => globSync('.git/**/*.lock', { cwd: repo })).toEqual([])
    expect(git(repo, 'status', '--porcelain', '--ignored')).toBe('')
    expect((await desk.call('platform', 'describe')).problems).toEqual([])
    expect(desk.process.output()).not.toContain('[devdesk]')
    desk.model.requests.length = 0
  })

  test.runIf(FULL)('at the end, every chat still opens', { timeout }, async () => {
    for (const { id } of await desk.api.listChats()) expect(await desk.api.log(id)).toBeInstanceOf(Array)
  })
})
