import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createStore } from '../../platform/host/store.ts'
import { createExchange, isWider } from './exchange.ts'
import { createLifecycle, MAX_OPEN } from './lifecycle.ts'
import { notesFor } from './notes.ts'
import { loadRecords } from './records.ts'

async function setUp() {
  const root = mkdtempSync(join(tmpdir(), 'side-chat-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const load = () => loadRecords(createStore(root, vi.fn()), vi.fn())
  const childChats = {
    create: async () => ({ start: 3, parentEnd: 3 }),
    stop: vi.fn(),
    unload: vi.fn(),
    promote: vi.fn(),
  }
  const sides = createLifecycle({
    records: await load(),
    childChats,
    desks: { get: async (chat) => ({ kind: chat === 'helper' ? 'subagent' : 'chat' }), release: vi.fn() },
    chats: { load: async () => ({}), isRunning: () => false },
    chatLog: { fullness: () => 0 },
    context: () => 'full',
  })
  return { sides, childChats, load }
}

test('one more than the limit is refused, made or reopened, and so is a subagent', async () => {
  const { sides } = await setUp()
  const [first] = await Promise.all(Array.from({ length: MAX_OPEN }, () => sides.create('main')))
  await expect(sides.create('main')).rejects.toMatchObject({ code: 'too-many-side-chats' })
  await sides.close(first.id)
  await sides.create('main')
  await expect(sides.reopen(first.id)).rejects.toMatchObject({ code: 'too-many-side-chats' })
  await expect(sides.create('helper')).rejects.toMatchObject({ code: 'subagent' })
})

test("a side chat's own side chat belongs to its parent, and a flow's is never the most recent", async () => {
  const { sides } = await setUp()
  const plain = await sides.create('main')
  const attempt = await sides.create(plain.id, { kind: 'attempt' })
  expect([attempt.parent, (await sides.latestOrNew(attempt.id)).id]).toEqual(['main', plain.id])
})

test('a failed promotion leaves it open, and one in place forgets it', async () => {
  const { sides, childChats, load } = await setUp()
  const { id } = await sides.create('main', { title: 'Kept' })
  childChats.promote.mockRejectedValueOnce(new Error('The disk is full.')).mockResolvedValueOnce(id)
  await expect(sides.promote(id)).rejects.toThrow('The disk is full.')
  expect((await load()).get(id)).toMatchObject({ state: 'open' })
  expect([await sides.promote(id), (await load()).all()]).toEqual([id, []])
  expect(sides.has(id)).toBe(false)
})

test('a closed side chat leaves memory, unless it is reopened while it stops', async () => {
  const { sides, childChats } = await setUp()
  const { id } = await sides.create('main')
  childChats.stop.mockImplementationOnce(() => sides.reopen(id))
  await sides.close(id)
  expect(childChats.unload).not.toHaveBeenCalled()
  await sides.close(id)
  expect(childChats.unload).toHaveBeenCalledExactlyOnceWith(id)
})

test('a crash before the listed copy exists leaves the side chat open', async () => {
  const { sides, childChats, load } = await setUp()
  const { id } = await sides.create('main', { title: 'Kept' })
  const states = []
  const look = async () => states.push((await load()).get(id).state)
  childChats.promote.mockImplementation(async () => (await look(), 'copy'))
  await sides.promote(id).then(look)
  expect(states).toEqual(['open', 'promoted'])
})

test('it counts as a side chat while DSH is still creating it', async () => {
  const { sides, childChats } = await setUp()
  const seen = []
  childChats.create = async ({ id }) => (seen.push(sides.has(id)), { start: 0, parentEnd: 0 })
  seen.push(sides.has((await sides.create('main')).id))
  expect(seen).toEqual([true, true])
})

test('a message is refused, not lost, when its side chat is promoted while it is being sent', async () => {
  const { sides, childChats } = await setUp()
  const { id } = await sides.create('main', { title: 'Kept' })
  childChats.promote.mockResolvedValue('copy')
  const delivery = { send: vi.fn() }
  const send = createExchange({
    sides,
    delivery,
    chats: { load: async (chat) => (chat === id && (await sides.promote(id)), {}), permission: () => 'read-only' },
    chatLog: { read: async () => ({ entries: [] }) },
  })
  await expect(send({ chat: 'main' }, 'send_to_side', id, 'Hello')).rejects.toMatchObject({ code: 'no-side-chat' })
  expect(delivery.send).not.toHaveBeenCalled()
})

test("a flow's role replaces the standard job, and the parent's task is still background", async () => {
  const { sides } = await setUp()
  const side = await sides.create('main', { role: 'Try another way.' })
  const log = { read: async () => ({ entries: [], end: 3, activity: { kind: 'idle' } }) }
  const [{ text }, ...more] = await notesFor(log, side, true)
  expect([text, more]).toEqual([expect.stringMatching(/is background.*Try another way\./), []])
  expect(text).not.toContain('Do only what is asked')
})

test.for([
  ['workspace-write', '/a', 'read-only', '/a', true],
  ['danger-full-access', '/a', 'workspace-write', '/a', true],
  ['workspace-write', '/b', 'workspace-write', '/a', true],
  ['workspace-write', '/a', 'workspace-write', '/a', false],
  ['workspace-write', '/b', 'danger-full-access', '/a', false],
  ['read-only', '/b', 'read-only', '/a', false],
])('%s in %s is wider than %s in %s: %s', ([permission, folder, senderPermission, senderFolder, wider]) => {
  expect(isWider({ permission, folder }, { permission: senderPermission, folder: senderFolder })).toBe(wider)
})
