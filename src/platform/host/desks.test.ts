import { expect, test } from 'vitest'
import { createScope } from '../scope.ts'
import { createDesks } from './desks.ts'

const all = [
  { id: 'main', folder: '/trees/a' },
  { id: 'fork', folder: '/trees/a', parent: 'main', inherited: 9 },
  { id: 'btw-1', folder: '/trees/a/sub', parent: 'fork', inherited: 12 },
  { id: 'helper', folder: '/trees/a', parent: 'btw-1', subagent: true },
  { id: 'other', folder: '/trees/ab' },
].map((chat) => ({ inherited: 0, subagent: false, ...chat }))

function setUp() {
  const emit = {}
  const live = (id) => all.find((chat) => chat.id === id)
  const chats = {
    live,
    find: async (id) => live(id),
    allLive: () => all,
    list: async () => all,
    isRunning: (id) => id === 'main',
    on: (name, listener) => (emit[name] = listener),
  }
  return { emit, scope: createScope(() => {}), desks: createDesks(chats as never, () => {}) }
}

test('a chain leads from a subagent through its side chat, and stops at a fork', async () => {
  expect((await setUp().desks.chain('helper')).map(({ kind }) => kind)).toEqual(['subagent', 'side', 'fork'])
})

test('a folder’s project is known while its maker runs', async () => {
  const { desks, scope } = setUp()
  desks.locateProjects(scope, (folder) => (folder === '/trees/a' ? '/project' : undefined))
  expect([desks.peek('main')?.project, desks.peek('other')?.project]).toEqual(['/project', '/trees/ab'])
  await scope.close()
  expect(desks.peek('main')?.project).toBe('/trees/a')
})

test('the users of a folder are its chats and what was recorded there', async () => {
  const { desks } = setUp()
  const done = desks.use('/trees/a/sub', { chat: 'other', by: 'terminal' })
  const users = async () =>
    (await desks.users('/trees/a')).map(({ chat, by, busy }) => `${chat} ${by}${busy ? '!' : ''}`)
  expect(await users()).toEqual(['main chat!', 'fork chat', 'btw-1 chat', 'helper chat', 'other terminal!'])
  expect(desks.busy('/trees/a').map(({ chat }) => chat)).toEqual(['main', 'other'])
  done()
  expect(await users()).toHaveLength(4)
})

test('a released desk is restored by the next claim, and a failed listener does not stop the others', async () => {
  const { desks, scope, emit } = setUp()
  const seen: string[] = []
  desks.on(scope, 'released', () => Promise.reject(new Error('Could not save.')))
  for (const event of ['claimed', 'forked', 'restored', 'released'] as const)
    desks.on(scope, event, ({ chat }) => void seen.push(`${event} ${chat}`))
  emit.opened({ chat: all[0], how: 'new' })
  emit.opened({ chat: all[1], how: 'new' })
  await expect(desks.release('main')).rejects.toThrow('Could not save.')
  await desks.claim('main')
  await desks.claim('main')
  expect(seen).toEqual(['forked fork', 'released main', 'restored main', 'claimed main', 'claimed main'])
})

test('a side chat that was promoted in place works for nobody', async () => {
  const { desks, scope } = setUp()
  desks.confirmSideChats(scope, () => false)
  expect((await desks.chain('btw-1')).map(({ kind }) => kind)).toEqual(['fork'])
})
