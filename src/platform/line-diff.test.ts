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

test('scattered edits are counted exactly where no line is unique, as in a column of labels', async () => {
  const a = await fc.sample(fc.noBias(fc.nat(50)).map(String), { seed: 7, numRuns: 20_000 })
  expect(
    countEdits(
      diffLines(
        a,
        a.filter((_, at) => at % 20 !== 0),
      ),
    ),
  ).toEqual([0, 1000])
})
