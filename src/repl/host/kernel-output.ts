// What a kernel has printed. However much that is, only a head and a tail are held.
import { trim, trimmed } from '../kernel-text.ts'

export class Printed {
  private head = ''
  private tail = ''
  private length = 0
  private readonly maxChars: number

  constructor(maxChars: number) {
    this.maxChars = maxChars
  }

  add(text: string): void {
    const room = Math.max(0, this.maxChars - this.head.length)
    this.length += text.length
    this.head += text.slice(0, room)
    this.tail += text.slice(room)
    if (this.tail.length > 2 * this.maxChars) this.tail = this.tail.slice(-this.maxChars)
  }

  /** Without its last line break. */
  text(maxChars = this.maxChars): string {
    const held = this.head + this.tail
    const half = Math.floor(maxChars / 2)
    const text =
      held.length === this.length
        ? trim(held, maxChars)
        : trimmed(held.slice(0, half), this.length - 2 * half, held.slice(held.length - half))
    return text.replace(/\n$/, '')
  }
}
