// Whatever a program prints, a viewer sends or a history file holds, the host goes on, in bounded time and memory.
import { EventEmitter } from 'node:events'
import { readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '../../../dev/driver/folders.ts'
import { FULL, runs } from '../../../tests/support/fuzz.ts'
import { expectLinear } from '../../../tests/support/growth.ts'
import { createStore } from '../../platform/host/store.ts'
import { size } from '../protocol.ts'
import { openArchive } from './archive.ts'
import { Framer } from './framer.ts'
import { Screen } from './screen.ts'
import { view } from './socket.ts'
import { Viewers } from './viewers.ts'

const timeout = FULL ? 900_000 : 60_000

function screenOf(cols = 20, rows = 6) {
  const replies = []
  const screen = new Screen({ cols, rows }, { reply: (text) => replies.push(text), colours() {}, moved() {} })
  return { screen, replies }
}

const report = (text) => `\x1b]7733;${text}\x07`
const link = (uri) => `\x1b]8;;${uri}\x07`
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('')

const number = fc.oneof(fc.nat(12), fc.constantFrom('', -1, 47, 1049, 65_535, 2 ** 31, '4:3', '38;5'))
const any = fc.oneof(number, fc.jsonValue({ maxDepth: 1 }))
const saved = fc.record({ text: any, cwd: any, exitCode: any, running: any, rows: fc.oneof(any, fc.array(any)) })
const piece = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 8 }),
  fc.constantFrom(
    '\r\n',
    '\n',
    '\b',
    '\t',
    'a long line of some text',
    '你',
    '\u0301',
    '\x1b',
    '\x1b]',
    '\x1bP',
    '\x07',
  ),
  fc.constantFrom('c', '7', '8', 'D', 'M', 'H', '#8', '(0', '[!p').map((final) => `\x1b${final}`),
  fc
    .tuple(fc.constantFrom('', '?'), fc.array(number, { maxLength: 3 }), fc.integer({ min: 0x40, max: 0x7e }))
    .map(([prefix, numbers, final]) => `\x1b[${prefix}${numbers.join(';')}${String.fromCharCode(final)}`),
  fc
    .tuple(fc.constantFrom('C', 'G', 'D', 'P', 'M'), fc.oneof(number, fc.string()))
    .map((each) => report(each.join(';'))),
  fc
    .record({ cwd: any, commands: fc.array(saved, { maxLength: 3 }) })
    .map((each) => report(`M;${JSON.stringify(each)}`)),
  fc.string().map(link),
)
const output = fc.array(piece, { maxLength: 40, size: 'max' }).map((pieces) => Buffer.from(pieces.join('')))
const side = fc.integer({ min: 2, max: 30 })

test('any output, at any size, can be saved and shown again', { timeout }, async () => {
  const property = fc.property(fc.array(fc.tuple(output, side, side), { maxLength: 4 }), (steps) => {
    const { screen } = screenOf()
    const framer = new Framer((frame) => screen.write(frame))
    for (const [bytes, cols, rows] of steps) {
      screen.resize({ cols, rows })
      framer.push(bytes)
      framer.end()
    }
    for (const command of screen.commands.all) screen.commands.output(command)
    for (const bytes of [screen.snapshot(), screen.history()]) {
      const copy = screenOf(screen.size.cols, screen.size.rows)
      copy.screen.write(bytes)
      expect(copy.replies).toEqual([])
      copy.screen.write('\x1bcalive')
      expect(copy.screen.text().replace(/\n/g, '')).toBe('alive')
    }
  })
  await fc.assert(property, runs(200, 20))
})

test.for([
  [
    'guessed commands below one long line',
    (n) => 'x'.repeat(100 * n) + `\r${report('G;x')}${report('D;0')}`.repeat(n / 20),
  ],
  ['a report with many rows', (n) => report(`M;{"commands":[{"rows":[${'0,'.repeat(9 * n)}0]}]}`) + '\n'.repeat(3 * n)],
  ['repeats of a character with many marks', (n) => `e${'\u0301'.repeat(n)}${'\x1b[1000b'.repeat(n / 1000)}`],
  ['a listing with links', (n) => lines(4 * n, (index) => `${link(`file:///${index}`)}name${link('')}\r\n`)],
  ['a long link that is never closed', (n) => link('a'.repeat(n)) + lines(n, () => 'some text\r\n')],
])('%s costs no more than its length', { timeout }, ([, make]) => {
  expectLinear(1000, (n) => {
    const { screen } = screenOf(120, 24)
    screen.write(make(n))
    expect(screen.snapshot().length).toBeLessThan(10e6)
    screen.dispose()
  })
})

test('the newest links keep their targets, however many came before', () => {
  const { screen } = screenOf(120, 24)
  screen.write(lines(6000, (index) => `${link(`file:///${'a'.repeat(1000)}/${index}`)}name${link('')}\r\n`))
  const kept = screen
    .snapshot()
    .toString()
    .match(/\/\d+(?=\x07name)/g)
  expect([kept.at(-1), kept.length > 1800, kept.length < 4000]).toEqual(['/5999', true, true])
})

test('a history file opens, or is kept aside and reported', { timeout }, async () => {
  const root = scratchFolder('histories')
  onTestFinished(() => rmSync(root, { recursive: true }))
  const store = createStore(root, expect.unreachable)
  const header = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.json(),
    fc.record({ cols: number, rows: number }).map((each) => JSON.stringify(each)),
  )
  const property = fc.asyncProperty(header, fc.constantFrom('\n', '\r\n', ''), output, async (first, ending, rest) => {
    const folder = await store.folder('terminal-history')
    writeFileSync(join(folder, 'tab.v1'), Buffer.concat([Buffer.from(first + ending), rest]))
    const problems = []
    const history = await openArchive(store, (problem) => problems.push(problem)).histories.get('tab')
    if (history) screenOf(history.cols, history.rows).screen.write(history.screen)
    expect(problems).toHaveLength(history ? 0 : 1)
    expect(readdirSync(folder).join()).toMatch(history ? /^tab\.v1$/ : /^tab\.v1\.\d+\.unreadable$/)
    rmSync(folder, { recursive: true })
  })
  await fc.assert(property, runs(60, 20))
})

test(
  "a viewer's message is obeyed or closes its socket, and a viewer that left holds nothing up",
  { timeout },
  async () => {
    const look = { colours: { foreground: '#000000', background: '#ffffff' }, language: 'en' }
    const message = fc.oneof(
      fc.record({
        type: fc.constant('show'),
        room: fc.record({ cols: number, rows: number }),
        look: fc.constant(look),
      }),
      fc.record({ type: fc.constantFrom('show', 'hide', 'ack'), bytes: any, room: any, look: any }),
      fc.jsonValue(),
    )
    const frame = fc.oneof(
      message.map((each) => [Buffer.from(JSON.stringify(each)), false]),
      fc.tuple(output, fc.boolean()),
    )
    const property = fc.asyncProperty(fc.array(frame, { maxLength: 8 }), async (frames) => {
      const [codes, typed, sizes] = [new Set(), [], []]
      let held = false
      const viewers = new Viewers({
        snapshot: () => ({ cols: 2, rows: 2, bytes: Buffer.alloc(200_000) }),
        fit: (room) => sizes.push(room),
        hold: (now) => (held = now),
      })
      const tab = { viewers, info: { status: { kind: 'running' } }, write: (bytes) => typed.push(bytes) }
      const socket = Object.assign(new EventEmitter(), { send() {}, close: (code) => codes.add(code) })
      view(socket, { find: async () => tab })
      for (const each of frames) socket.emit('message', ...each)
      socket.emit('close')
      await setImmediate()
      expect([[], [1008]]).toContainEqual([...codes])
      expect(sizes.filter((room) => !size.safeParse(room).success)).toEqual([])
      expect([held, typed]).toEqual([false, frames.flatMap(([bytes, binary]) => (binary ? [bytes] : []))])
    })
    await fc.assert(property, runs(100, 20))
  },
)
