/**
 * Gathers a program's output into frames that end between characters and between escape sequences.
 * A snapshot taken between two frames is then complete, and the next frame makes sense without the one before.
 */
const ESC = 0x1b
/** A PTY gives 4 kB at a time. Larger frames cost less a byte; smaller ones keep each parse short. */
const FRAME_BYTES = 32 * 1024
const GATHER_MS = 2
/** A sequence that is still open after this much is an image or binary noise. Neither is drawn. */
const MAX_HELD = 256 * 1024

/** An escape sequence, or a control string with the first half of its terminator, that runs to the end. */
const OPEN_SEQUENCE = /^\x1b(?:[ -/]*|\[[ -?]*|\][^\x07\x18\x1a\x1b]*\x1b?|[PX^_][^\x18\x1a\x1b]*\x1b?)$/

/** How many of the bytes are whole characters and sequences. */
export function wholeLength(bytes: Buffer): number {
  const last = bytes.lastIndexOf(ESC)
  const before = last > 0 && last === bytes.length - 1 ? bytes.lastIndexOf(ESC, last - 1) : -1
  for (const start of [before, last]) {
    if (start >= 0 && bytes.length - start <= MAX_HELD && OPEN_SEQUENCE.test(bytes.toString('latin1', start))) {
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
  #chunks: Uint8Array[] = []
  #fresh = 0
  #timer: NodeJS.Timeout | undefined
  readonly #emit: (frame: Buffer) => void

  constructor(emit: (frame: Buffer) => void) {
    this.#emit = emit
  }

  /** Output after a quiet spell, such as the echo of a key, goes out at once. */
  push(bytes: Uint8Array): void {
    this.#chunks.push(bytes)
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
    const bytes = Buffer.concat(this.#chunks)
    const length = lengthOf(bytes)
    this.#chunks = length < bytes.length ? [bytes.subarray(length)] : []
    this.#fresh = 0
    if (length > 0) this.#emit(bytes.subarray(0, length))
  }
}
