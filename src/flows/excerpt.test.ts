import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { excerpt } from './excerpt.ts'

test('an excerpt keeps both ends, and says how many lines it left out', async () => {
  await fc.assert(
    fc.property(fc.array(fc.stringMatching(/^[a-z]{1,60}$/), { minLength: 1, size: 'large' }), (lines) => {
      const kept = excerpt(lines.join('\n'), 400).split('\n')
      const gap = kept.find((line) => line.startsWith('['))
      expect([kept[0], kept.at(-1)]).toEqual([lines[0], lines.at(-1)])
      expect(kept.length + (gap ? Number(/\d+/.exec(gap)) - 1 : 0)).toBe(lines.length)
      expect(kept.join('\n').length).toBeLessThan(430)
    }),
    { seed: 1 },
  )
})

test('a long line is cut in its middle, never inside a character', () => {
  const cut = excerpt(`\n\nx${'😀'.repeat(500_000)}end\n\n`, 8000)
  expect(cut).toMatch(/^x😀.* \[…\] .*😀end$/u)
  expect([cut.length < 1100, cut.isWellFormed()]).toEqual([true, true])
})
