/**
 * Gathers a program's output into frames that end between characters and between escape sequences.
 * A snapshot taken between two frames is then complete, and the next frame makes sense without the one before.
 */
import { isUtf8 } from 'node:buffer'
import { borrow, giveBack } from './spares.ts'

const ESC = 0x1b
/** A PTY gives 4 kB at a time. Larger frames cost less a byte; smaller ones keep each parse short. */
const FRAME_BYTES = 32 * 1024
const GATHER_MS = 2
/** A sequence that is still open after this much is an image or binary noise. Neither is drawn. */
const MAX_HELD = 256 * 1024

/** An escape sequence, or a control string with the first half of its terminator, that runs to the end. */
const OPEN_SEQUENCE = /^\x1b(?:[ -/]*|\[[ -?]*|\][^\x07\x18\x1a\x1b]*\x1b?|[PX^_][^\x18\x1a\x1b]*\x1b?)$/

/** Most sequences close within a few bytes, which saves making a string of all the text that follows. */
const isOpen = (bytes: Buffer, start: number): boolean =>
  bytes.length - start <= MAX_HELD &&
  [start + 64, bytes.length].every((end) => OPEN_SEQUENCE.test(bytes.toString('latin1', start, end)))

/** How many of the bytes are whole characters and sequences. */
function wholeLength(bytes: Buffer): number {
  const last = bytes.lastIndexOf(ESC)
  const before = last > 0 && last === bytes.length - 1 ? bytes.lastIndexOf(ESC, last - 1) : -1
  for (const start of [before, last]) {
    if (start >= 0 && isOpen(bytes, start)) {
      return start
    }
  }
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back] ?? 0
    if (byte < 0x80) break
    if (byte >= 0xc0) return back < Math.clz32(~byte << 24) ? bytes.length - back : bytes.length
  }
  return bytes.length
}

export class Framer {
  #bytes = borrow(2 * FRAME_BYTES)
  #length = 0
  #fresh = 0
  #timer: NodeJS.Timeout | undefined
  readonly #emit: (frame: Buffer) => void

  /** A frame is valid only during the call. */
  constructor(emit: (frame: Buffer) => void) {
    this.#emit = emit
  }

  /** Output after a quiet spell, such as the echo of a key, goes out at once. */
  push(bytes: Uint8Array): void {
    if (this.#length + bytes.length > this.#bytes.length) {
      const larger = borrow(2 * (this.#length + bytes.length))
      this.#bytes.copy(larger, 0, 0, this.#length)
      giveBack(this.#bytes)
      this.#bytes = larger
    }
    this.#bytes.set(bytes, this.#length)
    this.#length += bytes.length
    this.#fresh += bytes.length
    if (!this.#timer || this.#fresh >= FRAME_BYTES) this.#flush(wholeLength)
    this.#timer ??= setTimeout(() => {
      if (this.#fresh === 0) this.#timer = undefined
      else {
        this.#flush(wholeLength)
        this.#timer?.refresh()
      }
    }, GATHER_MS)
  }

  /** The program has ended: nothing is held back any longer. */
  end(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#flush((bytes) => bytes.length)
  }

  #flush(lengthOf: (bytes: Buffer) => number): void {
    const bytes = this.#bytes.subarray(0, this.#length)
    const frame = bytes.subarray(0, lengthOf(bytes))
    this.#fresh = 0
    // xterm would skip bytes that are not UTF-8. Decoding puts a visible mark in their place.
    if (frame.length > 0) this.#emit(isUtf8(frame) ? frame : Buffer.from(frame.toString()))
    this.#length = bytes.copy(bytes, 0, frame.length)
  }
}
