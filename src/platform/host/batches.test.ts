import { setImmediate as tick } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { inBatches } from './batches.ts'

test('after a failure, what has started ends first, and the rest never starts', async () => {
  let [started, running] = [0, 0]
  const all = inBatches(Array(100).keys(), async (item) => {
    started++
    if (item === 3) throw new Error('Full.')
    running++
    await tick()
    running--
  })
  await expect(all).rejects.toThrow('Full.')
  expect([running, started < 20]).toEqual([0, true])
})
