// Bindings that a running top-level loop holds as locals (see compile/loops.ts).

/** Marks a slot whose value is not a number. No computation is expected to produce exactly this one. */
export const NOT_A_NUMBER = -1.234567890123457e-301

export const MAX_BORROWED = 64
export const first = (value: unknown): unknown => value

/** A field for each slot, in order. V8 overwrites a field that only ever holds numbers without allocating. */
export type Numbers = Record<string, number>

/** Only one such loop runs at a time. */
let open: Loan | undefined

export class Loan {
  readonly values: unknown[]
  private readonly slots: string[]
  private readonly numbers: Numbers

  private constructor(slots: string[], numbers: Numbers) {
    this.slots = slots
    this.numbers = numbers
    this.values = slots.map((slot): unknown => Reflect.get(globalThis, slot))
    for (const [index, field] of Object.keys(this.numbers).entries()) {
      const value = this.values[index]
      numbers[field] = typeof value === 'number' ? value : NOT_A_NUMBER
    }
  }

  static take(this: void, slots: string[], numbers: Numbers): Loan {
    return (open = new Loan(slots, numbers))
  }

  /** Writes back what a loop had reached when it was interrupted. */
  static recall(): void {
    const loan = open
    loan?.repay(
      Object.values(loan.numbers).map((number, index) => (number === NOT_A_NUMBER ? loan.values[index] : number)),
    )
  }

  repay(values: unknown[]): void {
    for (const [index, slot] of this.slots.entries()) Reflect.set(globalThis, slot, values[index])
    open = undefined
  }
}
