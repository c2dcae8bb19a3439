/**
 * The parts of xterm's state that snapshots and printing need and its public API hides, or gives only cell by cell.
 * xterm is bundled at one version, and their tests hold this description to it.
 */
import type { Emulator } from './emulator.ts'

export interface Pen {
  fg: number
  bg: number
  extended?: Extended
}

export interface Extended {
  /** The underline's colour in the low 26 bits and its style in the next three. */
  _ext: number
  urlId: number
}

export interface Row {
  /** Three numbers a cell: content, `fg`, `bg`. */
  _data: Uint32Array
  _combined: Record<number, string>
  _extendedAttrs: Record<number, Extended | undefined>
  isWrapped: boolean
}

export type Charset = Record<string, string> | undefined

export interface Grid {
  lines: { length: number; get(y: number): Row }
  x: number
  y: number
  ybase: number
  scrollTop: number
  scrollBottom: number
  savedX: number
  savedY: number
  savedCurAttrData: Pen
  savedCharset: Charset
  tabs: Record<number, boolean | undefined>
}

export interface State {
  buffers: { normal: Grid; alt: Grid; active: Grid }
  coreService: {
    modes: { insertMode: boolean }
    isCursorHidden: boolean
    decPrivateModes: { wraparound: boolean; cursorStyle?: string; cursorBlink?: boolean }
  }
  coreMouseService: { activeEncoding: string }
  optionsService: { rawOptions: { screenReaderMode: boolean } }
  unicodeService: { wcwidth(code: number): number }
  _bufferService: { cols: number; buffer: Grid }
  _inputHandler: {
    _curAttrData: Pen
    /** The width of the character before, doubled; 0 after a control. */
    _parser: { precedingJoinState: number }
    _dirtyRowTracker: { markDirty(y: number): void }
    print(codes: Uint32Array, start: number, end: number): void
  }
  _charsetService: { glevel: number; charset: Charset; _charsets: Charset[] }
  _oscLinkService: {
    registerLink(data: { uri: string }): number
    addLineToLink(id: number, y: number): void
    getLinkData(id: number): { uri: string } | undefined
  }
}

export function stateOf(emulator: Emulator): State {
  return (emulator as unknown as { _core: State })._core
}

/**
 * xterm gives each row that scrolls off two new objects. They live long enough to make V8 enlarge its young heap by
 * tens of megabytes in a flood. The row is being blanked, so the old objects can stay, unless they hold combined
 * characters, which a reflow would copy over live ones.
 */
export function recycleRowsInPlace(emulator: Emulator): void {
  type Recycled = Row & { copyFrom: (this: Recycled, blank: Recycled) => void }
  const rows = Object.getPrototypeOf(stateOf(emulator).buffers.normal.lines.get(0)) as Recycled
  const { copyFrom } = rows
  rows.copyFrom = function (blank) {
    if (this._data.length !== blank._data.length || (blank._data[2] ?? 0) & HAS_EXTENDED)
      return copyFrom.call(this, blank)
    for (const _column in this._combined) return copyFrom.call(this, blank)
    this._data.set(blank._data)
    this.isWrapped = blank.isWrapped
  }
}

export const CODE_POINT = 0x1fffff
export const COMBINED = 0x200000
export const WIDTH_SHIFT = 22
export const COLOUR = 0x3ffffff
export const HAS_EXTENDED = 0x10000000

const UNDERLINE = 0x10000000
/** Each flag with its SGR parameter. */
const FG_FLAGS = [
  [0x8000000, 1],
  [0x20000000, 5],
  [0x4000000, 7],
  [0x40000000, 8],
  [0x80000000, 9],
] as const
const BG_FLAGS = [
  [0x8000000, 2],
  [0x4000000, 3],
  [0x40000000, 53],
] as const

/** `base` is 30 for text, 40 for the background and 50 for the underline. */
function colour(value: number, base: number): string {
  const mode = (value >>> 24) & 3
  const index = value & 0xff
  if (mode === 0) return ''
  if (mode === 1) return `;${base + (index & 7) + (index & 8 ? 60 : 0)}`
  if (mode === 2) return `;${base + 8};5;${index}`
  return `;${base + 8};2;${(value >>> 16) & 0xff};${(value >>> 8) & 0xff};${index}`
}

/** The sequence that selects a pen, whatever the one before. */
export function sgrOf(fg: number, bg: number, ext: number): string {
  let parameters = colour(fg, 30) + colour(bg, 40)
  for (const [flag, parameter] of FG_FLAGS) if (fg & flag) parameters += `;${parameter}`
  for (const [flag, parameter] of BG_FLAGS) if (bg & flag) parameters += `;${parameter}`
  if (fg & UNDERLINE) parameters += `;4:${(ext >>> 26) & 7 || 1}${(ext & COLOUR) === COLOUR ? '' : colour(ext, 50)}`
  return `\x1b[${parameters}m`
}
