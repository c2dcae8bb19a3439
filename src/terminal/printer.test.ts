import { Unicode11Addon } from '@xterm/addon-unicode11'
import { Terminal } from '@xterm/headless'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { EMULATOR_OPTIONS, parseNow } from './emulator.ts'
import { printPlainTextDirectly } from './printer.ts'
import { stateOf } from './xterm-state.ts'

function cellsAfter(writes: string[], direct: boolean) {
  const terminal = new Terminal({ ...EMULATOR_OPTIONS, cols: 9, rows: 3 })
  terminal.loadAddon(new Unicode11Addon())
  terminal.unicode.activeVersion = '11'
  if (direct) printPlainTextDirectly(terminal)
  for (const text of writes) parseNow(terminal, text)
  const { lines, x, y } = stateOf(terminal).buffers.active
  const rows = Array.from({ length: lines.length }, (_, row) => lines.get(row))
  return JSON.stringify([x, y, rows.map((row) => [row._data.join(), row._combined, row._extendedAttrs, row.isWrapped])])
}

const text = fc.constantFrom('a', 'quite a long text', '你好', '😀', '\u0301', '\u200d', '\ufe0f', 'ñ─', '\x7f')
const sequences =
  '[D [3D [A [2G [9G [K [P [2@ [3b [31;44m [4:3m [m [4h [4l [?7l [?7h [?1049h [?1049l (0 (B c ]8;;https://example.com/\x07 ]8;;\x07'
const control = fc.constantFrom(...'\r\n\b\t'.split(''), ...sequences.split(' ').map((sequence) => `\x1b${sequence}`))
const write = fc.array(fc.oneof(text, control), { maxLength: 15, size: 'max' }).map((pieces) => pieces.join(''))

test('every cell is what xterm itself would have printed', async () => {
  await fc.assert(
    fc.property(fc.array(write, { minLength: 1, maxLength: 4 }), (writes) => {
      expect(cellsAfter(writes, true)).toBe(cellsAfter(writes, false))
    }),
    { seed: 5, numRuns: 500 },
  )
})
