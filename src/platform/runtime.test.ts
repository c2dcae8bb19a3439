import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createRuntime } from './runtime.ts'

function world(parts: { id: string; ports?: string[]; needs?: string[]; start?: (scope) => unknown }[]) {
  const absent = new Set<string>()
  const off = new Set<string>()
  const log: string[] = []
  const errors: string[] = []
  const live = new Set<string>()
  let announce = () => {}
  const runtime = createRuntime<Record<string, object>>(
    {
      names: [],
      missing: (name) => (absent.has(name) ? `${name}.method` : undefined),
      open: () => ({}),
      onChange: (listener) => ((announce = listener), () => {}),
      settled: async () => {},
    },
    parts.map(({ id, ports = [], needs = [], start }) => ({
      id,
      ports,
      needs,
      enabled: () => !off.has(id),
      async start(scope) {
        expect(needs.filter((need) => !live.has(need))).toEqual([])
        log.push(`+${id}`)
        live.add(id)
        scope.defer(() => {
          log.push(`-${id}`)
          live.delete(id)
        })
        return start?.(scope)
      },
    })),
    { changed() {}, failed: (id, error) => errors.push(`${id}: ${String(error)}`) },
  )
  return { runtime, absent, off, log, errors, live, announce: () => announce() }
}

test('a part that fails to start is closed, named, and leaves the others running', async () => {
  const { runtime, live, off, log } = world([
    { id: 'bad', start: () => Promise.reject(new Error('No disk.')) },
    { id: 'good' },
    { id: 'flow', needs: ['bad', 'good'] },
  ])
  await runtime.reconcile()
  await runtime.reconcile()
  expect(runtime.statuses()).toEqual({
    bad: { state: 'failed', reason: 'No disk.' },
    good: { state: 'on' },
    flow: { state: 'waiting', reason: 'bad' },
  })
  expect([...live]).toEqual(['good'])
  off.add('bad')
  await runtime.reconcile()
  off.clear()
  await runtime.reconcile()
  expect(log.filter((entry) => entry === '+bad')).toHaveLength(2)
})

test('a missing port is named, also for the parts that depend on it', async () => {
  const { runtime, absent, log } = world([
    { id: 'a', ports: ['pty'] },
    { id: 'b', needs: ['a'] },
  ])
  absent.add('pty')
  await runtime.reconcile()
  const status = { state: 'unavailable', reason: 'pty.method' }
  expect([runtime.statuses(), log]).toEqual([{ a: status, b: status }, []])
})

test('a part restarts when its service is replaced, after its dependants have stopped', async () => {
  const { runtime, absent, announce, log } = world([
    { id: 'a', ports: ['pty'] },
    { id: 'b', needs: ['a'] },
  ])
  await runtime.reconcile()
  absent.add('pty')
  announce()
  absent.clear()
  announce()
  await runtime.reconcile()
  expect(log).toEqual(['+a', '+b', '-b', '-a', '+a', '+b'])
})

test('a release that throws does not stop the others', async () => {
  const { runtime, errors, live } = world([
    { id: 'a', start: (scope) => scope.defer(() => Promise.reject(new Error('Stuck.'))) },
  ])
  await runtime.reconcile()
  await runtime.close()
  expect([errors, live.size]).toEqual([['a: Error: Stuck.'], 0])
})

test('after any run of switches, exactly the parts that can run do, and none after closing', async () => {
  const parts = [{ id: 'a' }, { id: 'b' }, { id: 'c', needs: ['a'] }, { id: 'd', needs: ['b', 'c'] }]
  const flips = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c', 'd'), fc.boolean()))
  await fc.assert(
    fc.asyncProperty(flips, async (steps) => {
      const { runtime, off, live } = world(parts)
      for (const [id, wait] of steps) {
        if (!off.delete(id)) off.add(id)
        await (wait ? runtime.reconcile() : void runtime.reconcile())
      }
      await runtime.reconcile()
      const can = (id) => !off.has(id) && (parts.find((part) => part.id === id)!.needs ?? []).every(can)
      expect([...live].sort()).toEqual(['a', 'b', 'c', 'd'].filter(can))
      await runtime.close()
      expect(live.size).toBe(0)
    }),
    { seed: 1 },
  )
})
