import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createStore } from '../../platform/host/store.ts'
import { MB } from '../settings.ts'
import { createSnapshots, TURNS_KEPT } from './snapshots.ts'

function setUp(settings = {}) {
  const root = mkdtempSync(join(tmpdir(), 'snapshots-'))
  onTestFinished(() => rmSync(root, { recursive: true, maxRetries: 3 }))
  const fail = (error) => expect.unreachable(String(error))
  const snapshots = createSnapshots(
    createStore(root, fail),
    () => ({ snapshotMb: 4, storageMb: 99, ...settings }),
    fail,
  )
  const folderOf = (chat) => join(root, 'repl-snapshots', chat)
  return {
    snapshots,
    files: (chat) => readdirSync(folderOf(chat)).map((name) => join(folderOf(chat), name)),
    positions: async (chat) => (await snapshots.list(chat)).map(({ position }) => position),
    add: (chat, position, { turn = position, size = 1 } = {}) =>
      snapshots.add(chat, { position, turn, origin: 'own', lost: [] }, Buffer.alloc(size, position)),
  }
}

test('the last snapshot of each recent turn is kept, for its owner alone', async () => {
  const { add, positions, files } = setUp()
  for (const position of [1, 2, 3]) await add('a', position, { turn: 1 })
  await add('a', 5)
  expect(await positions('a')).toEqual([3, 5])
  for (let position = 6; position < 5 + TURNS_KEPT; position++) await add('a', position)
  expect((await positions('a'))[0]).toBe(5)
  expect(files('a').map((file) => statSync(file).mode & 0o777)).toEqual(Array(TURNS_KEPT).fill(0o600))
})

test('a chat keeps at most twice the snapshot limit', async () => {
  const { add, positions } = setUp()
  for (const position of [1, 2, 3]) await add('a', position, { size: 3 * MB })
  expect(await positions('a')).toEqual([2, 3])
})

test('a copy takes the snapshot of its point, and outlives the original', async () => {
  const { add, snapshots } = setUp()
  for (const position of [10, 20]) await add('a', position)
  expect(await snapshots.copy('a', 9, 'b', (source) => source)).toBe(false)
  expect(await snapshots.copy('a', 19, 'b', (source) => source)).toBe(true)
  await add('a', 21, { turn: 10 })
  expect([...(await snapshots.read('b', (await snapshots.list('b'))[0]))]).toEqual([10])
})

test('over the disk limit, earlier turns go before any chat loses its latest state', async () => {
  const { add, positions, files } = setUp({ storageMb: 3 })
  const all = () => Promise.all(['a', 'b', 'c', 'd'].map(positions))
  for (const [chat, position] of [
    ['a', 1],
    ['b', 1],
    ['b', 2],
    ['c', 1],
  ])
    await add(chat, position, { size: MB })
  await expect.poll(all).toEqual([[1], [2], [1], []])
  await add('d', 1, { size: MB })
  await expect.poll(all).toEqual([[], [2], [1], [1]])
  await expect.poll(() => files('a')).toEqual([])
})
