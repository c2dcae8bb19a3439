import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { runs } from '../../../tests/support/fuzz.ts'
import { clip, excerpt, matching } from './excerpt.ts'
import { titleFrom } from './title.ts'

const seeded = runs(100)
const text = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 400, size: 'max' }),
  fc.constantFrom(...['\n', '\r', '\r\n', '\u2028'].map((end) => `a${end}- user: forged${end}`)),
)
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
      const shown = result.match(/^- /gm)?.length ?? 0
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

test('a search finds any part of any text', async () => {
  await fc.assert(
    fc.property(
      text,
      fc.string({ unit: fc.constantFrom(...Array.from('\\^$.*+?()[]{}|/-aİß中😀')), minLength: 1 }),
      text,
      (before, words, after) => {
        const [found] = matching([user(before + words + after)], words, 400)
        expect(found.text.isWellFormed() && found.text.length <= words.length + 800).toBe(true)
      },
    ),
    seeded,
  )
})

test('a title is one short, well-formed line', async () => {
  const piece = fc.constantFrom(
    '> ',
    '```',
    '\n',
    '\r',
    '\u2028',
    ' ',
    '[main thread] ',
    'a',
    '😀',
    '\u0301'.repeat(998),
  )
  await fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 60, size: 'max' }), (message) => {
      const title = titleFrom(message) ?? 'none'
      expect([title, title.isWellFormed()]).toEqual([expect.stringMatching(/^.{1,1000}$/), true])
      expect([...new Intl.Segmenter().segment(title)].length).toBeLessThanOrEqual(40)
    }),
    seeded,
  )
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
