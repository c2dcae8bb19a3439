import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { revise } from './edits.ts'

const cell = (code) => ({ code, description: 'Count', seq: 7, ran: true })
const patched = (code, ...edits) => revise({ edits }, cell(code)).code

describe('editing a cell', () => {
  it('applies edits in order and keeps both versions for the row', () => {
    const edits = [
      { old_string: 'one', new_string: 'two' },
      { pattern: '(t)wo', replacement: '$1hree' },
    ]
    expect(revise({ edits, expected_target_call_seq: 7 }, cell('a\none\nb'))).toEqual({
      code: 'a\nthree\nb',
      description: 'Count',
      view: { description: 'Count', before: 'a\none\nb', after: 'a\nthree\nb' },
    })
  })

  it('puts any new_string in as it is', async () => {
    const text = fc.string({ unit: fc.constantFrom('$', '&', "'", '`', '1', '\r\n', '字', ' ') })
    await fc.assert(
      fc.property(text, text, text, (before, after, new_string) => {
        expect(patched(`${before}X${after}`, { old_string: 'X', new_string })).toBe(before + new_string + after)
      }),
      { seed: 1 },
    )
  })

  it('finds old_string whichever line breaks it and the cell have', () => {
    expect(patched('a\r\nb\r\nc', { old_string: 'a\nb', new_string: 'x' })).toBe('x\r\nc')
    expect(patched('a\nb\nc', { old_string: 'a\r\nb', new_string: 'x' })).toBe('x\nc')
  })

  it('replaces every match only under the flag g', () => {
    expect(patched('a A a', { pattern: 'a', flags: 'gi', replacement: 'b' })).toBe('b b b')
    expect(() => patched('a a', { pattern: 'a', replacement: 'b' })).toThrow(/more than once/)
  })

  it.each([
    ['a missing text', 'abc', { old_string: 'x', new_string: '' }, /Edit 1: old_string is not in/],
    ['overlapping matches', 'aaa', { old_string: 'aa', new_string: '' }, /more than once/],
    ['a pattern with no match', 'abc', { pattern: 'x', replacement: '' }, /matches nothing/],
    ['a malformed pattern', 'abc', { pattern: '(', replacement: '' }, /Invalid regular expression/],
    ['unknown flags', 'abc', { pattern: 'a', flags: 'z', replacement: '' }, /Invalid flags/],
    ['half an edit', 'abc', { old_string: 'a' }, /expected \{old_string, new_string\}/],
    ['a pattern that backtracks', `${'a'.repeat(60)}!`, { pattern: '^(a+)+$', replacement: '' }, /took more than/],
    ['a result that explodes', 'a'.repeat(1e5), { pattern: 'a', flags: 'g', replacement: "$'" }, /would grow past/],
  ])('refuses %s', (_name, code, edit, reason) => {
    expect(() => patched(code, edit)).toThrow(reason)
  })

  it('refuses a stale target, and a chat with no cell', () => {
    const edits = [{ old_string: 'a', new_string: 'b' }]
    expect(() => revise({ edits, expected_target_call_seq: 3 }, cell('a'))).toThrow(/3 is stale.*call 7/)
    expect(() => revise({ edits }, undefined)).toThrow(/no cell to edit/)
  })
})
