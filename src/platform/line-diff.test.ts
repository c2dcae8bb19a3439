import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { countEdits, diffLines, splitLines } from './line-diff.ts'

function apply(a, b) {
  let at = 0
  const parts = diffLines(a, b).flatMap((edit) => {
    const kept = a.slice(at, edit.oldStart)
    at = edit.oldEnd
    return [...kept, ...b.slice(edit.newStart, edit.newEnd)]
  })
  return [...parts, ...a.slice(at)]
}

test('the edits turn the old lines into the new', async () => {
  const lines = (max, maxLength) => fc.array(fc.nat(max).map(String), { maxLength, size: 'max' })
  for (const [side, numRuns] of [
    [lines(6, 30), 300],
    [lines(1500, 3000), 8],
  ] as const) {
    await fc.assert(
      fc.property(side, side, (a, b) => {
        expect(apply(a, b)).toEqual(b)
      }),
      { seed: 7, numRuns },
    )
  }
})

test('a missing last newline and a changed line ending are changes', () => {
  expect(countEdits(diffLines(splitLines('a\nb\n'), splitLines('a\r\nb')))).toEqual([2, 2])
  expect(countEdits(diffLines(splitLines(''), splitLines('a\n\n')))).toEqual([2, 0])
})

test('thousands of scattered edits in a long file are counted exactly', () => {
  const a = Array.from({ length: 20_000 }, (_, at) => (at % 2 ? '}' : `line ${at}`))
  const b = a.filter((_, at) => at % 10 !== 1)
  expect(countEdits(diffLines(a, b))).toEqual([0, 2000])
  expect(apply(a, a.toReversed())).toEqual(a.toReversed())
})
