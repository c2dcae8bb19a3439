/** Generated output through each parser of the flows. A long input repeats a short one: a slow path runs out of time. */
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, describe, expect, test } from 'vitest'
import { scratchFolder, writeFiles } from '../../dev/driver/folders.ts'
import { FULL, runs } from '../../tests/support/fuzz.ts'
import { fenced } from '../platform/fenced.ts'
import { excerpt } from './excerpt.ts'
import { findPlaces } from './open-path/places.ts'
import { startMatcher } from './shared-terminal/host/matcher.ts'
import { Unread } from './shared-terminal/host/unread.ts'
import { quote } from './shared-terminal/host/words.ts'

const top = scratchFolder('parsers')
const NAMES = ['a.ts', 'my app/总计 (2).py', "-it's {{x}}.sh", 'a:1.txt']
writeFiles(top, Object.fromEntries(NAMES.map((name) => [name, ''])))
afterAll(() => rmSync(top, { recursive: true }))

const ESCAPES = ['\x1b', '\x1b[', '\x1b]', '\x1bP', '\x1b\\', '\x07', '\x1b[1;32m', '\0', '\x9b', '\u202e', '\ufeff']
const MARKS = [...' \t\r\n`"(),:;~/%'.split(''), '\r\n', '12', '9999999999', ' line ', 'file://', '😀', '就', 'a.ts']
const noise = fc.string({ unit: fc.constantFrom(...ESCAPES, ...MARKS), size: 'medium' })
const flood = (length: number) =>
  fc
    .string({ unit: fc.constantFrom(...ESCAPES, ...MARKS), minLength: 1, maxLength: 3 })
    .map((unit) => `x${unit.repeat(length / unit.length)}x`)

describe('parsers', { timeout: FULL ? 600_000 : 30_000 }, () => {
  test('an excerpt fits its room, splits no character, and is the same for CRLF', () =>
    fc.assert(
      fc.property(fc.oneof(noise, flood(300_000)), fc.integer({ min: 0, max: 30_000 }), (text, room) => {
        const cut = excerpt(text, room)
        expect([cut.length <= room + 40, cut.isWellFormed()]).toEqual([true, true])
        expect(excerpt(text.replaceAll('\n', '\r\n'), room)).toBe(cut)
        expect(text.includes(fenced(text).split('\n', 1)[0]!)).toBe(false)
      }),
      runs(20),
    ))

  test('links are in order, apart, and name files that exist', () =>
    fc.assert(
      fc.asyncProperty(fc.oneof(noise, flood(50_000)), async (text) => {
        let from = 0
        for (const { start, end, path, line } of await findPlaces(text, [top])) {
          expect([start >= from, end > start, end <= text.length, line > 0]).toEqual([true, true, true, true])
          expect(NAMES.map((name) => join(top, name))).toContain(path)
          from = end
        }
      }),
      runs(40),
    ))

  test('a place is found whatever is printed around it', () => {
    const forms = [':7', ':7:3', '(7,3)', '", line 7', ': line 7']
    const before = fc.stringMatching(/^([\w:(]{0,8} ){0,6}["([]?$/).filter((text) => !/[:(]\d/.test(text))
    const parts = [before, fc.constantFrom(...NAMES), fc.constantFrom(...forms), noise] as const
    return fc.assert(
      fc.asyncProperty(...parts, async (start, name, form, rest) => {
        const [link] = await findPlaces(`${start}${name}${form} ${rest}`, [top])
        expect(link).toMatchObject({ start: start.length, path: join(top, name), line: 7 })
      }),
      runs(40),
    )
  })

  test('unread output is plain, is the same wherever it was split, and keeps no flood', () =>
    fc.assert(
      fc.property(noise, fc.nat(), flood(300_000), (text, at, long) => {
        const [whole, split] = [new Unread(), new Unread()]
        whole.push(text)
        split.push(text.slice(0, at % (text.length + 1)))
        split.next()
        split.push(text.slice(at % (text.length + 1)))
        expect(split.next()).toBe(whole.next())
        whole.push(long)
        expect(whole.next()).not.toMatch(/[^\P{Cc}\t\r\n\x80-\x9f]/u)
        expect(whole.next().length).toBeLessThanOrEqual(32_000)
      }),
      runs(20),
    ))

  test('an approval card shows only visible characters', () =>
    fc.assert(
      fc.property(fc.oneof(noise, fc.string({ unit: 'binary' })), (text) => {
        expect(quote(text)).not.toMatch(/[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/u)
      }),
      runs(100),
    ))

  test('any pattern is refused, or gives the line of its first match', () => {
    const pattern = fc.string({ unit: fc.constantFrom(...'a.*+?()[]^$|\\'.split(''), '\\n', '12', '就'), maxLength: 5 })
    return fc.assert(
      fc.asyncProperty(pattern, noise, async (source, text) => {
        const matcher = await startMatcher(source).catch((error: Error) => error)
        if (matcher instanceof SyntaxError) return
        const line = await matcher.lineIn(text, new AbortController().signal).finally(() => matcher.close())
        const at = text.search(new RegExp(source, 'm'))
        expect(line).toBe(at < 0 ? undefined : text.split('\n')[text.slice(0, at).split('\n').length - 1])
      }),
      runs(8, 25),
    )
  })
})
