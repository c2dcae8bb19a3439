import { Terminal } from '@xterm/headless'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Commands } from '../commands.ts'
import { EMULATOR_OPTIONS, parseNow, prepare } from '../emulator.ts'
import { historyOf, snapshotOf } from './snapshot.ts'

function emulator(data: string | Uint8Array, cols = 12, rows = 5) {
  const terminal = new Terminal({ ...EMULATOR_OPTIONS, cols, rows })
  prepare(terminal)
  const commands = new Commands(terminal, () => {})
  const replies: string[] = []
  terminal.onData((reply) => replies.push(reply))
  parseNow(terminal, data)
  return { terminal, commands, replies }
}

const FLAGS = ['Bold', 'Dim', 'Italic', 'Underline', 'Blink', 'Inverse', 'Invisible', 'Strikethrough', 'Overline']

/** What can be seen of a terminal, through xterm's public API alone. */
function seen({ buffer, modes, cols }: Terminal) {
  const rowsOf = (screen) =>
    Array.from({ length: screen.length }, (_, y) => {
      const line = screen.getLine(y)
      const cells = Array.from({ length: cols }, (_, x) => {
        const cell = line.getCell(x)
        const background = `${cell.getBgColorMode()}/${cell.getBgColor()}`
        if (!cell.getChars() || !cell.getWidth()) return line.getCell(x - 1)?.getWidth() === 2 ? '' : background
        const flags = FLAGS.filter((flag) => cell[`is${flag}`]())
        if (cell.getChars() === ' ' && flags.length === 0) return background
        return `${cell.getChars()} ${cell.getFgColorMode()}/${cell.getFgColor()} ${background} ${flags.join()}`
      })
      return `${y > 0 && line.isWrapped ? 'wrapped ' : ''}${cells.join('|')}`
    })
  const { type, cursorX, cursorY } = buffer.active
  return { type, cursorX, cursorY, modes, normal: rowsOf(buffer.normal), active: rowsOf(buffer.active) }
}

const small = fc.integer({ min: 1, max: 12 })
const sgr = ['', 1, 2, 3, 4, '4:3', 7, 9, 22, 31, 92, 44, 103, '38;5;200', '48;5;17', '38;2;1;2;3', '48;2;9;8;7', 49]
const modes = [1, 25, 66, 1000, 1002, 1004, 1006, 1049, 2004]
const piece = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom('a', 'hello ', 'a longer line of text', '你好', '😀', 'ne\u0301', 'ñ') },
  { weight: 3, arbitrary: fc.constantFrom('\r\n', '\r', '\n', '\t', '\x1b[K', '\x1b[1K', '\x1b[J', '\x1bM') },
  { weight: 2, arbitrary: fc.constantFrom(...sgr).map((parameters) => `\x1b[${parameters}m`) },
  fc.tuple(small, small).map(([y, x]) => `\x1b[${y};${x}H`),
  fc.tuple(small, fc.constantFrom('A', 'C', 'D', 'X', 'L', 'M')).map(([count, final]) => `\x1b[${count}${final}`),
  fc.tuple(fc.constantFrom(...modes), fc.constantFrom('h', 'l')).map(([mode, set]) => `\x1b[?${mode}${set}`),
  fc.constantFrom('\x1b[2;4r', '\x1b[r', '\x1b7', '\x1b8', '\x1bH', '\x1b(0', '\x1b(B', '\x1b[6n', '\x1b[c'),
)
const output = fc.array(piece, { maxLength: 60, size: 'max' }).map((pieces) => pieces.join(''))

test('a snapshot gives the same screen, asks nothing, and goes on the same way', async () => {
  await fc.assert(
    fc.property(output, output, (before, after) => {
      const original = emulator(before)
      const copy = emulator(snapshotOf(original.terminal, original.commands))
      expect(copy.replies).toEqual([])
      expect(seen(copy.terminal)).toEqual(seen(original.terminal))
      for (const { terminal } of [original, copy]) parseNow(terminal, after)
      expect(seen(copy.terminal)).toEqual(seen(original.terminal))
    }),
    { seed: 7, numRuns: 400 },
  )
})

test('a snapshot keeps mouse encoding, a hidden cursor, its shape, curly underlines and links', () => {
  const { terminal, commands } = emulator(
    '\x1b[?1002h\x1b[?1006h\x1b[?25l\x1b[5 q\x1b[4:3;58;5;9ma\x1b[m\x1b]8;;https://example.com/\x07b\x1b]8;;\x07c',
  )
  const snapshot = snapshotOf(terminal, commands).toString()
  for (const part of ['[?1006h', '[?25l', '[5 q', '4:3;58;5;9ma', ';https://example.com/\x07b', ']8;;\x07c']) {
    expect(snapshot).toContain(part)
  }
})

const report = (text: string) => `\x1b]7733;${text}\x07`
const session = `${report('P;/a 100%25 目录')}$ make\r\n${report('C;make')}one\r\ntwo${report('D;2')}\r\n$ vim\r\n${report('C;vim')}`

test('commands survive a snapshot, with their output', () => {
  const original = emulator(session)
  const { commands } = emulator(snapshotOf(original.terminal, original.commands))
  expect(commands.all).toMatchObject([{ text: 'make', exitCode: 2, cwd: '/a 100% 目录' }, { text: 'vim' }])
  expect(commands.output(commands.all[0])).toBe('one\ntwo')
  expect(commands.running?.text).toBe('vim')
})

test('history is the shell’s screen alone, with no mode and nothing running', () => {
  const original = emulator(`${session}\x1b[?1049h\x1b[?1000h\x1b[?2004hin vim`, 12, 9)
  const { terminal, commands } = emulator(historyOf(original.terminal, original.commands), 12, 9)
  expect(seen(terminal)).toMatchObject({ type: 'normal', cursorY: 3, modes: emulator('').terminal.modes })
  expect(seen(terminal).normal).toEqual(seen(original.terminal).normal)
  expect(commands.running).toBeUndefined()
})

test('a report that any program made up breaks nothing', () => {
  const forged = ['M;{', 'M;null', 'M;{"commands":[{"rows":[1e9,"x",{}]}]}', 'D;x', '', 'P;%ZZ%']
  const { terminal, commands } = emulator(`${forged.map(report).join('')}still here`)
  expect(terminal.buffer.active.getLine(0)?.translateToString(true)).toBe('still here')
  expect(() => snapshotOf(terminal, commands)).not.toThrow()
})

test('huge counts and binary noise neither freeze nor break the screen', async () => {
  const huge = ['@', 'A', 'I', 'L', 'M', 'P', 'S', 'T', 'X', 'Z', 'b'].map((final) => `x\x1b[2147483647${final}`)
  expect(emulator(huge.join('')).terminal.buffer.normal.length).toBeLessThan(200)
  await fc.assert(
    fc.property(fc.uint8Array({ minLength: 4000, maxLength: 4000 }), (noise) => {
      const { terminal, commands } = emulator(noise)
      expect(emulator(snapshotOf(terminal, commands)).replies).toEqual([])
    }),
    { seed: 11, numRuns: 50 },
  )
})
