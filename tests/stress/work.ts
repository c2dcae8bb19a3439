/** Real work in all five features, in stages that a kill can be aimed at. */
import { existsSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect } from 'vitest'
import type { ChatDriver } from '../../dev/driver/chat.ts'
import { git } from '../../dev/driver/folders.ts'
import type { Host } from '../../dev/driver/host.ts'
import { bash, runCode, write, type ModelRequest } from '../../dev/driver/model.ts'
import { newSide } from '../../dev/driver/side-chats.ts'
import { attachTab } from '../../dev/driver/terminal-socket.ts'
import { until } from '../../dev/driver/until.ts'
import { readFeed } from './support.ts'

/** A round of work. Each optional field is set once the user or the model has been told so, and must then last. */
export interface Round {
  host: Host
  repo: string
  number: number
  chat?: ChatDriver
  ptc?: ChatDriver
  side?: ChatDriver
  folder?: string
  tab?: string
  written?: true
  committed?: true
  handedOver?: true
  promoted?: string
  adopted?: true
}

export const PROJECT = { 'README.md': '# Sample\n', '.gitignore': 'effects.log\n' }
export const read = (...path: string[]) => (existsSync(join(...path)) ? readFileSync(join(...path), 'utf8') : undefined)

async function revert({ host, chat }: Round, undo?: number) {
  const files = await host.call('files', 'planRevert', { chat: chat.id, undo })
  expect((await host.call('files', 'revert', { chat: chat.id, undo, files })).failed).toEqual([])
}

async function merge({ host, folder }: Round) {
  const branch = basename(folder)
  if (git(folder, 'status', '--porcelain')) await host.call('worktree', 'commit', { branch, message: 'Rest' })
  await host.call('worktree', 'bringHome', { branch, how: 'merge', preview: false })
}

const handOver = ({ host, side }: Round) =>
  host.call('side-chat', 'handOver', { id: side.id, text: 'A finding.', key: side.id })

/** What a user does last. After a crash, `recover` does what they would do next, which must bring every file back. */
export const ENDINGS: Record<string, Record<'act' | 'recover', (round: Round) => Promise<unknown>>> = {
  revert: {
    act: (round) => revert(round),
    async recover(round) {
      const { lastRevert } = (await readFeed(round.host, 'files/list', round.chat.id)).value
      if (lastRevert) await revert(round, lastRevert.id)
    },
  },
  merge: {
    act: merge,
    async recover(round) {
      await merge(round).catch((error) => expect(error).toMatchObject({ code: 'no-changes' }))
      expect(read(round.repo, 'uncommitted.txt')).toBe(`draft ${round.number}`)
      expect(git(round.repo, 'log', '--no-merges', '--format=%s')).toBe('Rest\nWork\nStart')
    },
  },
  removal: {
    act: ({ host, folder }) => host.call('worktree', 'remove', { branch: basename(folder), force: true }),
    recover: ({ host, folder }) => host.call('worktree', 'restore', { branch: basename(folder) }),
  },
  'putting away': {
    async act({ host, chat, folder }) {
      await host.call('put-away', 'putAway', { branch: basename(folder), chat: chat.id })
      await chat.turn('Back again.')
    },
    recover: ({ host, chat }) => host.call('put-away', 'reopen', { chat: chat.id }),
  },
  promotion: {
    async act(round) {
      await handOver(round)
      round.handedOver = true
      round.promoted = await round.host.call('side-chat', 'promote', { id: round.side.id })
    },
    async recover(round) {
      // The page sends again what was never confirmed.
      if (!round.handedOver) await handOver(round)
      await answers(round.chat, 'Did it arrive?')
      const sent = (await round.host.api.log(round.chat.id)).filter(
        ({ type, data }) => type === 'agent/inbox/spliced' && JSON.stringify(data).includes('A finding.'),
      )
      expect(sent).toHaveLength(1)
    },
  },
  attempt: {
    async act(round) {
      const { host, chat, number } = round
      let finished = false
      host.model.script(`Another way ${number}.`, [write('attempt.txt', 'other'), () => ((finished = true), 'Done.')])
      const [id] = /btw-\w+/.exec(await host.api.command(chat.id, `/try Another way ${number}.`))!
      await until('the attempt', async () => (await host.api.log(id, 1)) && finished)
      await host.chat(id).idle()
      expect(await host.call('try', 'adopt', { id, preview: false })).toMatchObject({ done: true })
      round.adopted = true
      await host.call('try', 'discard', { id })
    },
    async recover({ adopted, folder }) {
      expect(adopted ? ['other'] : ['other', undefined]).toContain(read(folder, 'attempt.txt'))
    },
  },
}

export const STAGES = [
  'new chat',
  'first message',
  'writes',
  'shell',
  'opening',
  'aside',
  'cells',
  ...Object.keys(ENDINGS),
]

/** Unlike `turn`, this allows for messages that were still queued. */
export async function answers(chat: ChatDriver, text: string, ...first: unknown[]) {
  let last: ModelRequest | undefined
  await chat.send(text, [...first, (request) => ((last = request), 'Yes.')])
  return until(`an answer to "${text}"`, () => last)
}

/** Marks the start of a stage. The result marks its end. */
type Begin = (stage: string) => () => void

/** Each effect appends its own word to effects.log, so that a repeat shows. */
export async function standardWork(round: Round, begin: Begin, ending: string) {
  const { host, repo, number } = round
  let end = begin('new chat')
  const next = (stage: string) => (end(), (end = begin(stage)))
  const chat = (round.chat = await host.newChat(repo))
  round.folder = await chat.folder()
  next('first message')
  await chat.turn(`Work ${number}.`, [
    () => (next('writes'), [write('uncommitted.txt', `draft ${number}`), write('committed.txt', `done ${number}`)]),
    () => {
      round.written = true
      next('shell')
      return bash('echo bash >> effects.log; echo More >> README.md; git add committed.txt; git commit -qm Work')
    },
    () => ((round.committed = true), 'Done.'),
  ])
  next('opening')
  const [tab] = await Promise.all([
    attachTab(host, chat.id).then((opened) => ((round.tab = opened.id), opened)),
    newSide(host, chat).then((side) => (round.side = side)),
  ])
  next('aside')
  tab.type('echo terminal >> effects.log; sleep 600 & sleep 600')
  await round.side.turn(`Aside ${number}.`, [bash('echo side >> effects.log')])
  if (ending in ENDINGS) {
    next(ending)
    await ENDINGS[ending].act(round)
  }
  end()
}

/** Ends in a cell that never does, with a child process. */
export async function cellWork(round: Round, begin: Begin) {
  const { host, repo, number } = round
  const { pid } = host.process
  const chat = (round.ptc = await host.newChat(repo, { ptc: true }))
  const effect = (word: string) => `require('fs').appendFileSync('effects.log', '${word}\\n')`
  const forever = number % 4 === 1 ? 'while (true) {}' : 'await new Promise(() => {})'
  let end = () => {}
  await chat.send(`Cells ${number}.`, [
    () => ((end = begin('cells')), runCode(`const kept = [1, 2]; ${effect('cell')}`)),
    runCode(`kept.push(3); await tools.write({ file_path: 'cell.txt', content: 'x' }); ${effect('second')}`),
    () => {
      end()
      // A message that was still queued runs after the restart, when nobody would end this cell.
      const last = `require('child_process').spawn('sleep', ['600']); ${effect('last')}; ${forever}`
      return host.process.pid === pid ? runCode(last) : 'Done.'
    },
  ])
}
