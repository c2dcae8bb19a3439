// Writes and reads a snapshot's numbers, strings and bytes. The writer works in pieces that each take well under a
// millisecond, and calls `onPiece` after each, so that a snapshot can give way at any time.

const PIECE_BYTES = 2 ** 16
const PIECE_CHARS = 2 ** 14
/** Below this length a loop beats the call into native code. */
const SHORT_CHARS = 32

export class Writer {
  private readonly buffer = Buffer.allocUnsafeSlow(2 * PIECE_BYTES)
  private at = 0
  private readonly onPiece: (piece: Uint8Array) => void

  /** The piece is only valid during the call. */
  constructor(onPiece: (piece: Uint8Array) => void) {
    this.onPiece = onPiece
  }

  /** A whole number from 0 to 2^53, in as few bytes as it needs. */
  count(value: number): void {
    if (this.at > PIECE_BYTES) this.flush()
    for (; value > 127; value = Math.floor(value / 128)) this.buffer[this.at++] = (value % 128) | 128
    this.buffer[this.at++] = value
  }

  number(value: number): void {
    this.at = this.buffer.writeDoubleLE(value, this.at)
  }

  string(value: string): void {
    this.count(value.length)
    if (value.length <= SHORT_CHARS && this.ascii(value)) return
    for (let start = 0; start < value.length; start += PIECE_CHARS) {
      const piece = value.slice(start, start + PIECE_CHARS)
      // UTF-8 cannot hold half of a surrogate pair.
      const encoding = piece.isWellFormed() ? 'utf8' : 'utf16le'
      this.count(2 * Buffer.byteLength(piece, encoding) + Number(encoding === 'utf16le'))
      this.at += this.buffer.write(piece, this.at, encoding)
    }
  }

  bytes(value: Uint8Array): void {
    this.count(value.length)
    for (let start = 0; start < value.length; start += PIECE_BYTES) {
      const piece = value.subarray(start, start + PIECE_BYTES)
      if (this.at > PIECE_BYTES) this.flush()
      this.buffer.set(piece, this.at)
      this.at += piece.length
    }
  }

  flush(): void {
    const piece = this.buffer.subarray(0, this.at)
    this.at = 0
    this.onPiece(piece)
  }

  discard(): void {
    this.at = 0
  }

  private ascii(value: string): boolean {
    const { buffer } = this
    let at = this.at
    if (value.length > 0) buffer[at++] = 2 * value.length
    for (let index = 0; index < value.length; index++) {
      const code = value.charCodeAt(index)
      if (code > 127) return false
      buffer[at++] = code
    }
    this.at = at
    return true
  }
}

export class Reader {
  private readonly buffer: Buffer
  private at = 0

  constructor(buffer: Buffer) {
    this.buffer = buffer
  }

  peek(): number | undefined {
    return this.buffer[this.at]
  }

  count(): number {
    let value = 0
    for (let scale = 1; ; scale *= 128) {
      const byte = this.buffer[this.skip(1)] as number
      value += (byte & 127) * scale
      if (byte < 128) return value
    }
  }

  number(): number {
    return this.buffer.readDoubleLE(this.skip(8))
  }

  string(): string {
    const length = this.count()
    let text = ''
    while (text.length < length) {
      const sized = this.count()
      text += this.buffer.toString(sized % 2 ? 'utf16le' : 'utf8', this.skip(Math.floor(sized / 2)), this.at)
    }
    return text
  }

  bytes(): Uint8Array {
    return this.buffer.subarray(this.skip(this.count()), this.at)
  }

  /** Gives where the skipped bytes start. */
  private skip(length: number): number {
    const start = this.at
    if (!((this.at += length) <= this.buffer.length)) throw new RangeError('its bytes end too soon')
    return start
  }
}
