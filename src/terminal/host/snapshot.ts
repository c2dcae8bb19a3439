/** A screen as bytes that rebuild it. They hold no query, so an emulator that reads them has nothing to answer. */
import type { Terminal } from '@xterm/headless'
import type { Commands } from '../commands.ts'
import { Painter } from './painter.ts'
import { stateOf, type Charset, type Grid, type State } from '../xterm-state.ts'

const MOUSE_TRACKING = { none: 0, x10: 9, vt200: 1000, drag: 1002, any: 1003 }
const MOUSE_ENCODING: Record<string, number> = { SGR: 1006, SGR_PIXELS: 1016 }
const CURSOR_SHAPES = ['block', 'underline', 'bar']

const drawsLines = (charset: Charset): boolean => charset?.q === '─'
const moveTo = (x: number, y: number): string => `\x1b[${Math.max(y, 0) + 1};${x + 1}H`

/** Everything that a viewer needs to go on from here: both screens, the cursor, the modes and the marks. */
export function snapshotOf(terminal: Terminal, commands: Commands): Buffer {
  const state = stateOf(terminal)
  const { normal, active } = state.buffers
  const painter = new Painter(state, terminal.cols)
  painter.rows(normal, normal.lines.length)
  painter.text(commands.report(true))
  settle(painter, normal, terminal.cols)
  if (active !== normal) {
    painter.text('\x1b[?47h\x1b[H')
    painter.rows(active, terminal.rows)
    settle(painter, active, terminal.cols)
  }
  const { originMode } = terminal.modes
  if (originMode) painter.text('\x1b[?6h')
  const y = active.y - (originMode ? active.scrollTop : 0)
  if (active.x < terminal.cols) painter.text(moveTo(active.x, y))
  else {
    // Only printing in the last column leaves the cursor beyond it, about to wrap.
    painter.text(moveTo(0, y))
    painter.lastCell(active.lines.get(active.ybase + active.y))
  }
  const { fg, bg, extended } = state._inputHandler._curAttrData
  painter.pen(fg >>> 0, bg >>> 0, extended)
  painter.text(modesOf(terminal, state))
  return painter.finish()
}

/** The shell's own screen and scrollback, with their marks and no mode, ending on the last row that was used. */
export function historyOf(terminal: Terminal, commands: Commands): Buffer {
  const state = stateOf(terminal)
  const { normal } = terminal.buffer
  let count = normal.length
  while (count > 0 && !normal.getLine(count - 1)?.translateToString(true)) count--
  const painter = new Painter(state, terminal.cols)
  painter.rows(state.buffers.normal, count)
  painter.text(commands.report(false))
  return painter.finish()
}

/** What each of the two screens keeps for itself: tab stops, the saved cursor and the scrolling region. */
function settle(painter: Painter, grid: Grid, cols: number): void {
  painter.text('\x1b[3g')
  for (let x = 0; x < cols; x++) if (grid.tabs[x]) painter.text(`\x1b[${x + 1}G\x1bH`)
  painter.pen(grid.savedCurAttrData.fg >>> 0, grid.savedCurAttrData.bg >>> 0)
  painter.text(
    `${moveTo(grid.savedX, grid.savedY - grid.ybase)}${drawsLines(grid.savedCharset) ? '\x1b(0\x1b7\x1b(B' : '\x1b7'}`,
  )
  painter.pen(0, 0)
  painter.text(`\x1b[${grid.scrollTop + 1};${grid.scrollBottom + 1}r`)
}

function modesOf({ modes, options }: Terminal, state: State): string {
  const { isCursorHidden, decPrivateModes } = state.coreService
  const { glevel, charset, _charsets } = state._charsetService
  const privateModes = [
    modes.applicationCursorKeysMode && 1,
    modes.reverseWraparoundMode && 45,
    modes.applicationKeypadMode && 66,
    modes.sendFocusMode && 1004,
    modes.bracketedPasteMode && 2004,
    MOUSE_TRACKING[modes.mouseTrackingMode],
    MOUSE_ENCODING[state.coreMouseService.activeEncoding],
  ]
  const shape = CURSOR_SHAPES.indexOf(decPrivateModes.cursorStyle ?? '')
  return [
    ...privateModes.map((mode) => mode && `\x1b[?${mode}h`),
    modes.insertMode && '\x1b[4h',
    options.convertEol ? '\x1b[20h' : '\x1b[20l',
    !modes.wraparoundMode && '\x1b[?7l',
    isCursorHidden ? '\x1b[?25l' : '\x1b[?25h',
    shape >= 0 && `\x1b[${shape * 2 + (decPrivateModes.cursorBlink ? 1 : 2)} q`,
    drawsLines(glevel === 0 ? charset : _charsets[0]) && '\x1b(0',
    drawsLines(glevel === 1 ? charset : _charsets[1]) && '\x1b)0',
    glevel === 1 && '\x0e',
  ]
    .filter(Boolean)
    .join('')
}
