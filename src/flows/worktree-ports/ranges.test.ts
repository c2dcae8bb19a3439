import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '../../../dev/driver/folders.ts'
import { createStore } from '../../platform/host/store.ts'
import { loadRanges } from './ranges.ts'

const holder = (n: number) => ({ branch: `dsh-${n}`, path: `/trees/${n}` })

function loader(more = {}) {
  const root = scratchFolder('ranges')
  onTestFinished(() => rmSync(root, { recursive: true }))
  const store = createStore(root, (problem) => expect.fail(problem.text.en))
  return () => loadRanges({ store, stateOf: () => 'present', changed() {}, ...more })
}

test('worktrees that ask at once get ranges of their own, and keep them', async () => {
  const load = loader({ isFree: async (port) => port < 20_200 })
  const ranges = await load()
  const holders = Array.from({ length: 40 }, (_, n) => holder(n % 20))
  const given = await Promise.all(holders.map((each) => ranges.of(each)))
  expect(new Set(given.map(({ first }) => first)).size).toBe(20)
  const reloaded = await load()
  expect(holders.map((each) => reloaded.peek(each))).toEqual(given)
  await expect(ranges.of(holder(20))).rejects.toMatchObject({ code: 'no-ports' })
})

test("a removed worktree's range is given away only when no other is left", async () => {
  const stateOf = (path) => (path === holder(0).path ? 'removed' : 'present')
  const ranges = await loader({ isFree: async (port) => port < 20_020, stateOf })()
  const kept = await ranges.of(holder(0))
  expect(await ranges.of(holder(1))).not.toEqual(kept)
  expect(await ranges.of(holder(2))).toEqual(kept)
  expect(ranges.peek(holder(0))).toBeUndefined()
})

test('a server in the range moves only a worktree that comes back', async () => {
  const ranges = await loader()()
  const own = { branch: 'dsh-1', path: `/trees/${crypto.randomUUID()}` }
  const range = await ranges.of(own)
  expect(await ranges.recheck(own)).toEqual(range)
  const server = createServer().listen(range.last, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  expect(await ranges.of(own)).toEqual(range)
  expect(await ranges.recheck(own)).not.toEqual(range)
})
