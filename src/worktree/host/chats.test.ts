/** The logic for a host that sets a chat's folder at its first message. The ports are stand-ins; git is real. */
import { expect, test } from 'vitest'
import { writeFiles } from '../../../dev/driver/folders.ts'
import { read, setUpWorktrees } from '../../../tests/support/worktrees.ts'
import { joinChats } from './chats.ts'

async function movableHost(settings: Record<string, unknown>, moves = true) {
  const world = await setUpWorktrees(undefined, settings)
  const desk = { chat: 'one', folder: world.repo, project: world.repo }
  const resumed: string[] = []
  let check
  const host = {
    desks: { get: async () => ({ ...desk }) },
    placement: {
      movable: true,
      onNewChat() {},
      move: async (_chat, folder) => moves && Boolean((desk.folder = folder)),
    },
    turnGate: { hold: (given) => (check = given), resume: async (chat) => void resumed.push(chat) },
    chatChanged() {},
  }
  const start = () => joinChats(world.context, world.lifecycle, host)
  const chats = await start()
  const pass = async (before, fresh = false) => check({ ...desk, before, fresh })?.(new AbortController().signal)
  return { ...world, chats, desk, pass, resumed, start }
}

test('a brand-new chat moves at its first message, and no other chat does', async () => {
  const { desk, pass, repo } = await movableHost({ newChats: true })
  await pass('message')
  expect(desk.folder).toBe(repo)
  await pass('message', true)
  expect([desk.folder === repo, read(desk.folder, 'a.txt')]).toEqual([false, 'a\n'])
})

test('a chat that cannot move is held until the user chooses the main checkout', async () => {
  const { desk, pass, repo, chats, resumed } = await movableHost({ newChats: true, baseBranch: 'nowhere' })
  await expect(pass('message', true)).rejects.toThrow('nowhere')
  await expect(pass('request')).rejects.toThrow('nowhere')
  expect(await chats.useProject('one')).toBe('one')
  await pass('message', true)
  expect([desk.folder, resumed]).toEqual([repo, ['one']])
})

test('a chat that something else has moved gives its worktree back', async () => {
  const { pass, context } = await movableHost({ newChats: true }, false)
  await pass('message', true)
  await pass('request')
  expect(context.trees.all().map(({ record }) => record)).toMatchObject([{ state: 'removed', sessionId: null }])
})

test('a chat in a repository that git cannot read is held, across a restart too', async () => {
  const { pass, repo, start } = await movableHost({ newChats: true })
  writeFiles(repo, { '.git/config': '[broken' })
  await pass('message', true)
  await expect(pass('request')).rejects.toThrow('bad config')
  const restarted = await start()
  await expect(pass('request')).rejects.toThrow('bad config')
  await restarted.useProject('one')
  await start()
  await expect(pass('request')).resolves.toBeUndefined()
})
