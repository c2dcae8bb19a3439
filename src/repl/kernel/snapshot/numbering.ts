// Numbers the values that a snapshot has met. One huge `Map` would stall for tens of milliseconds each time that it
// grew, and a cell may be waiting, so the values are spread over several.

const MIN_CAPACITY = 2 ** 17

export class Numbering {
  private parts: { first: number; capacity: number; numbers: Map<unknown, number> }[] = []
  size = 0

  get(value: unknown): number | undefined {
    for (const { numbers } of this.parts) {
      const number = numbers.get(value)
      if (number !== undefined) return number
    }
    return undefined
  }

  add(value: unknown): void {
    let part = this.parts.at(-1)
    if (!part || part.numbers.size >= part.capacity) {
      // Parts grow with the whole, which keeps their count logarithmic.
      part = { first: this.size, capacity: Math.max(MIN_CAPACITY, this.size / 4), numbers: new Map() }
      this.parts.push(part)
    }
    part.numbers.set(value, this.size++)
  }

  /** Forgets every number from `size` on. */
  truncate(size: number): void {
    if (size === this.size) return
    this.parts = this.parts.filter(({ first }) => first < size)
    const numbers = this.parts.at(-1)?.numbers ?? new Map<unknown, number>()
    for (const [value, number] of numbers) if (number >= size) numbers.delete(value)
    this.size = size
  }
}
