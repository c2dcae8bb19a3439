import * as fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Framer } from './framer.ts'
import { Tail } from './tail.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

const UNITS = ['a', '\n', 'é', '你', '😀', '\x1b[38;2;1;2;3m', '\x1b[?1049h', '\x1b[5 q', '\x1b(0', '\x1b7']
const STRINGS = ['\x1b]0;标题\x07', '\x1b]8;;https://example.com\x1b\\', '\x1bP$qm\x1b\\']

test('wherever output is split, frames hold every byte and end between characters and sequences', async () => {
  const units = fc.array(fc.constantFrom(...UNITS, ...STRINGS), { minLength: 1, maxLength: 30 })
  await fc.assert(
    fc.property(units, fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1 }), (parts, sizes) => {
      const whole = Buffer.from(parts.join(''))
      const boundaries = parts.map((_, index) => Buffer.byteLength(parts.slice(0, index + 1).join('')))
      let sent = Buffer.alloc(0)
      const framer = new Framer((frame) => (sent = Buffer.concat([sent, frame])))
      for (let at = 0; at < whole.length;) {
        framer.push(whole.subarray(at, (at += sizes[at % sizes.length])))
        vi.runAllTimers()
        expect(sent.length).toBe(boundaries.findLast((boundary) => boundary <= at) ?? 0)
      }
      expect(sent).toEqual(whole)
    }),
    { seed: 3, numRuns: 300 },
  )
})

test('an echo goes out at once, a burst is gathered, and no timer stays', () => {
  const frames: string[] = []
  const framer = new Framer((frame) => frames.push(frame.toString()))
  for (const text of ['a', 'b', 'c']) framer.push(Buffer.from(text))
  expect(frames).toEqual(['a'])
  vi.runAllTimers()
  expect(frames).toEqual(['a', 'bc'])
  expect(vi.getTimerCount()).toBe(0)
})

test('a sequence that never ends is not held for ever', () => {
  let sent = 0
  const framer = new Framer((frame) => (sent += frame.length))
  framer.push(Buffer.from('\x1b]'))
  for (let count = 0; count < 100; count++) framer.push(Buffer.alloc(4096, 'x'))
  expect(sent).toBeGreaterThan(256 * 1024)
  framer.push(Buffer.from('\x1b['))
  framer.end()
  expect(sent).toBe(409_604)
})

test('a tail gives the newest whole characters, once', async () => {
  await fc.assert(
    fc.property(fc.array(fc.string({ unit: fc.constantFrom('a', '你', '😀'), maxLength: 9 })), (texts) => {
      const tail = new Tail(16)
      for (const text of texts) tail.push(Buffer.from(text))
      const expected = Array.from(texts.join(''))
      while (Buffer.byteLength(expected.join('')) > 16) expected.shift()
      expect([tail.take(), tail.take()]).toEqual([expected.join(''), ''])
    }),
    { seed: 5 },
  )
})

test('a byte that is not UTF-8 shows as a replacement character', () => {
  let sent = Buffer.alloc(0)
  new Framer((frame) => (sent = Buffer.concat([sent, frame]))).push(Buffer.from('caf\xe9 au lait', 'latin1'))
  expect(sent).toEqual(Buffer.from('caf\ufffd au lait'))
})
