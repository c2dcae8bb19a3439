/** The newest output that nobody has taken yet, in a ring of fixed size. */
export class Tail {
  readonly #ring: Buffer
  #written = 0

  constructor(size: number) {
    this.#ring = Buffer.allocUnsafeSlow(size)
  }

  push(bytes: Buffer): void {
    for (let done = 0; done < bytes.length;) {
      const copied = bytes.copy(this.#ring, this.#written % this.#ring.length, done)
      done += copied
      this.#written += copied
    }
  }

  take(): string {
    const ring = this.#ring
    const written = this.#written
    this.#written = 0
    if (written <= ring.length) return ring.toString('utf8', 0, written)
    const oldest = written % ring.length
    // The ring may have cut its first character in two.
    return Buffer.concat([ring.subarray(oldest), ring.subarray(0, oldest)])
      .toString()
      .replace(/^\ufffd{1,3}/, '')
  }
}
