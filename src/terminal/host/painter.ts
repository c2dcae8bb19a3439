/**
 * Writes the bytes that draw an emulator's rows on an empty one of the same size.
 * It reads xterm's cell arrays directly: this runs on the host's main thread for every new viewer and every save,
 * and xterm's serialize add-on would block it many times as long.
 */
import { borrow, giveBack } from './spares.ts'
import { CODE_POINT, COLOUR, COMBINED, HAS_EXTENDED, sgrOf, WIDTH_SHIFT } from '../xterm-state.ts'
import type { Extended, Grid, Row, State } from '../xterm-state.ts'

const HAS_TEXT = CODE_POINT | COMBINED
const NARROW = 1 << WIDTH_SHIFT
/** A link's target is written again for each stretch of its text. Past this much, the text is drawn without it. */
const LINK_CHARS = 8_000_000
const isAscii = (content: number): boolean => content > NARROW && content < NARROW + 0x80

/** How many columns the character in a cell takes; 0 if the cell is blank or the character does not fit. */
function widthAt({ _data }: Row, x: number, cols: number): number {
  const content = _data[x * 3] ?? 0
  const width = content & HAS_TEXT ? content >>> WIDTH_SHIFT : 0
  return x + width > cols ? 0 : width
}

export class Painter {
  #bytes: Buffer
  #length = 0
  #fg = 0
  #bg = 0
  #ext = 0
  #link = 0
  #linkChars = 0
  /** The sequences of pens that set only the text, which are nearly all that a log has. */
  readonly #pens = new Map<number, string>()
  readonly #state: State
  readonly #cols: number

  constructor(state: State, cols: number) {
    this.#state = state
    this.#cols = cols
    // Usually enough, and the part that stays unwritten takes no memory.
    this.#bytes = borrow(state.buffers.normal.lines.length * cols * 2)
  }

  /** A borrowed buffer, which the caller may give back. */
  finish(): Buffer {
    return this.#bytes.subarray(0, this.#length)
  }

  text(text: string): void {
    this.#reserve(text.length * 3)
    let index = 0
    // Nearly all of it is short and ASCII, where a call into Node's encoder costs more than the copy.
    for (let code; index < text.length && (code = text.charCodeAt(index)) < 0x80; index++) {
      this.#bytes[this.#length++] = code
    }
    if (index < text.length) this.#length += this.#bytes.write(text.slice(index), this.#length)
  }

  pen(fg: number, bg: number, extended?: Extended): void {
    const more = bg & HAS_EXTENDED ? extended : undefined
    const ext = more?._ext ?? 0
    const link = more?.urlId ?? 0
    if (fg !== this.#fg || bg !== this.#bg || ext !== this.#ext) this.text(this.#sgr(fg, bg, ext))
    if (link !== this.#link) {
      const uri = this.#state._oscLinkService.getLinkData(link)?.uri
      this.#linkChars += uri?.length ?? 0
      this.text(uri && this.#linkChars < LINK_CHARS ? `\x1b]8;id=${link};${uri}\x07` : '\x1b]8;;\x07')
    }
    this.#fg = fg
    this.#bg = bg
    this.#ext = ext
    this.#link = link
  }

  /** Draws the first `count` rows from the cursor's row down. */
  rows(grid: Grid, count: number): void {
    for (let y = 0; y < count; y++) {
      const row = grid.lines.get(y)
      this.#cells(row, 0)
      if (y + 1 === count) break
      const next = grid.lines.get(y + 1)
      if (next.isWrapped) this.#wrap(row, next)
      else {
        // A new row takes the pen's background.
        if (this.#bg) this.pen(0, 0)
        this.text('\r\n')
      }
    }
    this.pen(0, 0)
  }

  /** Prints the last character of the cursor's row again, or a space if there is none. */
  lastCell(row: Row): void {
    const cols = this.#cols
    const x = cols - (widthAt(row, cols - 2, cols) === 2 ? 2 : 1)
    this.text(`\x1b[${x + 1}G`)
    if (widthAt(row, x, cols) > 0) return this.#cells(row, x)
    this.pen(0, (row._data[x * 3 + 2] ?? 0) & COLOUR)
    this.text(' ')
  }

  /** Draws a row from column `x`, where the cursor is. */
  #cells(row: Row, x: number): void {
    const data = row._data
    const cols = this.#cols
    let end = cols
    // A row that was reached by wrapping may have taken a background, so its blanks are all drawn.
    if (!row.isWrapped) while (end > x && !((data[end * 3 - 3] ?? 0) & HAS_TEXT) && !data[end * 3 - 1]) end--
    while (x < end) {
      const content = data[x * 3] ?? 0
      const fg = data[x * 3 + 1] ?? 0
      const bg = data[x * 3 + 2] ?? 0
      const width = widthAt(row, x, cols)
      if (width === 0) {
        const from = x
        do x++
        while (x < end && !widthAt(row, x, cols) && data[x * 3 + 2] === bg)
        this.pen(0, bg & COLOUR)
        this.text(`\x1b[${x - from}X\x1b[${x - from}C`)
        continue
      }
      if (fg !== this.#fg || bg !== this.#bg || bg & HAS_EXTENDED) this.pen(fg, bg, row._extendedAttrs[x])
      if (isAscii(content) && !(bg & HAS_EXTENDED)) x = this.#run(data, x, end)
      else {
        if (content & COMBINED) this.text(row._combined[x] ?? ' ')
        else this.#character(content & CODE_POINT)
        x += width
      }
    }
  }

  /** Leaves the cursor so that `next` is drawn as the continuation of `row`. */
  #wrap(row: Row, next: Row): void {
    const last = this.#cols - 1
    const full = widthAt(row, last, this.#cols) > 0 || widthAt(row, last - 1, this.#cols) === 2
    if (full && widthAt(next, 0, this.#cols) > 0) return
    // Only printing wraps. Print spaces across the edge, then take back the one in a blank last cell.
    this.pen(0, (row._data[last * 3 + 2] ?? 0) & COLOUR)
    this.text(full ? ' \r' : `\x1b[${last + 1}G  \x1b[A\x1b[${last + 1}G\x1b[X\x1b[B\r`)
  }

  /** Copies ASCII for as long as the pen stays the same, and gives the column after it. Most of a screen goes here. */
  #run(data: Uint32Array, from: number, end: number): number {
    this.#reserve(end - from)
    const bytes = this.#bytes
    const fg = data[from * 3 + 1]
    const bg = data[from * 3 + 2]
    const offset = this.#length - from
    let x = from
    for (let at = x * 3; x < end && data[at + 1] === fg && data[at + 2] === bg; x++, at += 3) {
      const content = data[at] ?? 0
      if (!isAscii(content)) break
      bytes[offset + x] = content
    }
    this.#length = offset + x
    return x
  }

  #character(code: number): void {
    this.#reserve(3)
    const bytes = this.#bytes
    if (code < 0x800 || code > 0xffff) this.text(String.fromCodePoint(code))
    else {
      bytes[this.#length++] = 0xe0 | (code >> 12)
      bytes[this.#length++] = 0x80 | ((code >> 6) & 0x3f)
      bytes[this.#length++] = 0x80 | (code & 0x3f)
    }
  }

  #sgr(fg: number, bg: number, ext: number): string {
    if (bg) return sgrOf(fg, bg, ext)
    let sgr = this.#pens.get(fg)
    if (!sgr) this.#pens.set(fg, (sgr = sgrOf(fg, 0, 0)))
    return sgr
  }

  #reserve(size: number): void {
    if (this.#length + size <= this.#bytes.length) return
    const larger = borrow((this.#length + size) * 2)
    this.#bytes.copy(larger, 0, 0, this.#length)
    giveBack(this.#bytes)
    this.#bytes = larger
  }
}
