/**
 * A short cut through xterm's printing, which makes several calls for each character. The host and every viewer print
 * all output, so this is most of what a flood costs. Anything but plain text within a row is left to xterm.
 */
import type { Emulator } from './emulator.ts'
import { HAS_EXTENDED, stateOf, WIDTH_SHIFT } from './xterm-state.ts'

export function printPlainTextDirectly(emulator: Emulator): void {
  const state = stateOf(emulator)
  const { _inputHandler: handler, _bufferService: screen, _charsetService: charsets } = state
  const { coreService, optionsService, unicodeService } = state
  const print = handler.print.bind(handler)

  /** Prints what fits in the cursor's row, up to a character that joins another. Gives the index that it stopped at. */
  function printRun(codes: Uint32Array, start: number, end: number): number {
    const { cols, buffer: grid } = screen
    const { fg, bg } = handler._curAttrData
    const cells = grid.lines.get(grid.ybase + grid.y)._data
    let { x } = grid
    if (x > 0 && (cells[x * 3 - 3] ?? 0) >>> WIDTH_SHIFT === 2) return start
    let at = start
    let lastWidth = 0
    for (; at < end; at++) {
      const code = codes[at] ?? 0
      const width = code >= 0x20 && code < 0x7f ? 1 : unicodeService.wcwidth(code)
      if (width === 0 || x + width > cols) break
      setCell(cells, x++, code | (width << WIDTH_SHIFT), fg, bg)
      if (width === 2) setCell(cells, x++, 0, fg, bg)
      lastWidth = width
    }
    if (at === start) return at
    // The second half of a wide character that has just lost its first.
    if (x < cols && cells[x * 3] === 0) setCell(cells, x, 1 << WIDTH_SHIFT, fg, bg)
    grid.x = x
    handler._parser.precedingJoinState = lastWidth << 1
    handler._dirtyRowTracker.markDirty(grid.y)
    return at
  }

  handler.print = (codes, start, end) => {
    const { bg, extended } = handler._curAttrData
    const special = bg & HAS_EXTENDED || extended?.urlId || charsets.charset
    const { modes, decPrivateModes } = coreService
    const plain = !special && !modes.insertMode && decPrivateModes.wraparound
    if (!plain || optionsService.rawOptions.screenReaderMode) return print(codes, start, end)
    for (let at = printRun(codes, start, end); at < end; at = printRun(codes, at + 1, end)) print(codes, at, at + 1)
  }
}

function setCell(cells: Uint32Array, x: number, content: number, fg: number, bg: number): void {
  cells[x * 3] = content
  cells[x * 3 + 1] = fg
  cells[x * 3 + 2] = bg
}
