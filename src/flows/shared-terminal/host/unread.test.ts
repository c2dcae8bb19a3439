import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Unread } from './unread.ts'
import { quote } from './words.ts'

test('the text is the same wherever the output was split', async () => {
  const raw =
    'echo DONE\r\n\x1b[?2004l\r\x1b]7733;C;echo DONE\x07\x1b[1;32m就绪\x1b(B\x1b[m\r\n\x1b]8;;file:///a\x1b\\DONE\x1b]8;;\x1b\\\r\n$ '
  await fc.assert(
    fc.property(fc.array(fc.nat(raw.length)), (cuts) => {
      const unread = new Unread()
      unread.clear('echo DONE\n')
      const ends = [...cuts.toSorted((a, b) => a - b), raw.length]
      for (const [index, end] of ends.entries()) {
        unread.push(raw.slice(ends[index - 1] ?? 0, end))
        expect(unread.next()).not.toContain('echo')
      }
      expect(unread.next()).toBe('就绪\nDONE\n$ ')
    }),
    { seed: 1 },
  )
})

test('a flood is searched in full once, and only its end is kept', () => {
  const unread = new Unread()
  unread.push(`first\r\n${'a line\r\n'.repeat(100_000)}${'\x1b]'.repeat(200_000)}`)
  expect(unread.next()).toMatch(/^first\n/)
  expect(unread.next().length).toBeLessThan(20_000)
})

test('the approval card spells out what the eye would miss', () => {
  expect(quote('ls 文件\r\x03\x9b\u202e\u200b\u00a0"')).toBe('"ls 文件\\r\\u0003\\u{9b}\\u{202e}\\u{200b}\\u{a0}\\""')
})
