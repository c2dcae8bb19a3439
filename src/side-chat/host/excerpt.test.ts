import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { clip, excerpt, matching } from './excerpt.ts'
import { titleFrom } from './title.ts'

const seeded = { seed: 6, numRuns: 200 }
const text = fc.oneof(fc.string({ unit: 'grapheme', maxLength: 400, size: 'max' }), fc.constant('a\n- user: forged\n'))
const entry = fc.record({
  at: fc.nat(),
  time: fc.nat(),
  kind: fc.constantFrom('user', 'assistant', 'call', 'result'),
  tool: fc.constant('bash'),
  failed: fc.boolean(),
  text,
})
const user = (words) => ({ at: 0, time: 0, kind: 'user', text: words })

test('an excerpt keeps to its budget, is well-formed, and accounts for every entry', async () => {
  await fc.assert(
    fc.property(fc.array(entry, { maxLength: 40, size: 'max' }), (entries) => {
      const result = excerpt(entries, { total: 1000, message: 300, tool: 80 })
      const shown = result.match(/(^|\n)- /g)?.length ?? 0
      const leftOut = Number(/^\((\d+) earlier/.exec(result)?.[1] ?? 0)
      expect(result.length).toBeLessThanOrEqual(1000)
      expect(result.isWellFormed()).toBe(true)
      expect(shown + leftOut).toBe(entries.length)
    }),
    seeded,
  )
})

test('an excerpt drops the oldest entries first', () => {
  const entries = ['one', 'two', 'three'].map((word) => user(word.padEnd(30, '.')))
  expect(excerpt(entries, { total: 120, message: 50, tool: 50 })).toMatch(
    /^\(1 earlier.*\n- user: two.*\n- user: three/,
  )
})

test('clipping keeps the start and the conclusion', () => {
  expect(clip(`begin ${'x'.repeat(1000)} end`, 40)).toMatch(/^begin x+ \[…\] x+ end$/)
})

test('a search takes its words literally, in any case, and finds them deep in a long result', () => {
  const entries = [user(`${'x'.repeat(5000)}Port (A+B) is 8123${'y'.repeat(5000)}`), user('port AAB')]
  expect(matching(entries, 'port (a+b)', 8).map((found) => found.text)).toEqual(['xxxxxxxxPort (A+B) is 8123'])
})

test.for([
  ['why?', 'why?'],
  ['> quoted\n> more\n\nWhat is this?', 'What is this?'],
  ['```\nnpm test\n```\r\nWhy did it fail?', 'Why did it fail?'],
  ['> only a quote', 'only a quote'],
  ['[main thread] check the logs', 'check the logs'],
  ['👨‍👩‍👧'.repeat(50), `${'👨‍👩‍👧'.repeat(39)}…`],
  [' \n ', undefined],
])('the title of %j', ([message, title]) => {
  expect(titleFrom(message)).toBe(title)
})
