import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { FULL, runs } from '../../tests/support/fuzz.ts'
import { countEdits, diffLines, splitLines } from './line-diff.ts'

function expectValid(a, b) {
  let at = 0
  const parts = diffLines(a, b).flatMap((edit) => {
    if (edit.oldStart < at || edit.oldEnd < edit.oldStart) throw new Error('The edits overlap.')
    const kept = a.slice(at, edit.oldStart)
    at = edit.oldEnd
    return [...kept, ...b.slice(edit.newStart, edit.newEnd)]
  })
  expect([...parts, ...a.slice(at)].join() === b.join()).toBe(true)
}

const lines = (kinds, maxLength) => fc.array(fc.nat(kinds).map(String), { maxLength, size: 'max' })

test.each([
  [6, 30, 300],
  [6, 3000, 3],
  [1500, 3000, 5],
])('the edits turn the old lines into the new: %i kinds of line, up to %i lines', async (kinds, length, count) => {
  await fc.assert(fc.property(lines(kinds, length), lines(kinds, length), expectValid), runs(count))
})

test('lines that were only removed are counted as that', async () => {
  const property = fc.property(lines(20, 500), fc.func(fc.boolean()), (a, stays) => {
    const b = a.filter((_, at) => stays(at))
    expect(countEdits(diffLines(a, b))).toEqual([0, a.length - b.length])
  })
  await fc.assert(property, runs(20))
})

test('splitting loses nothing', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '\r', '\u2028', '😀') })
  const property = fc.property(text, (whole) => {
    expect(splitLines(whole).join('')).toBe(whole)
    expect(splitLines(whole).filter((line) => !/^[^\n]*\n$|^[^\n]+$/.test(line))).toEqual([])
  })
  await fc.assert(property, runs(200))
})

/** Work that grew with the square of the length would not end within the test's time. */
test.each<[string, (at: number, side: number) => string | number]>([
  ['dense edits between unique lines', (at, side) => (at % 400 ? (at * at * (side + 3)) % 11 : `unique ${at}`)],
  ['one line repeated', (at, side) => (at % (997 + side) ? 'a' : 'b')],
  ['unique lines reversed', (at, side) => (side ? at : 50_000 - at)],
])('a long file of %s is compared', (_name, line) => {
  const side = (which) => Array.from({ length: FULL ? 2_000_000 : 50_000 }, (_, at) => String(line(at, which)))
  expect(() => expectValid(side(0), side(1))).not.toThrow()
})
