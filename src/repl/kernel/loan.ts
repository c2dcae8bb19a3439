// Bindings that a running top-level loop holds as locals (see compile/loops.ts).

/** Marks a slot whose value is not a number. No computation is expected to produce exactly this one. */
const NOT_A_NUMBER = -1.234567890123457e-301

export const MAX_BORROWED = 64
/** One array for all loops, since V8 compiles a constant's address into the loop. Only one such loop runs at a time. */
export const numbers = new Float64Array(MAX_BORROWED)
export const first = (value: unknown): unknown => value

let open: Loan | undefined

export class Loan {
  readonly values: unknown[]
  private readonly slots: string[]

  private constructor(slots: string[]) {
    this.slots = slots
    this.values = slots.map((slot): unknown => Reflect.get(globalThis, slot))
    numbers.fill(NOT_A_NUMBER)
  }

  static take(this: void, slots: string[]): Loan {
    return (open = new Loan(slots))
  }

  /** Writes back what a loop had reached when it was interrupted. */
  static recall(): void {
    const loan = open
    loan?.repay(Array.from(numbers, (number, index) => (number === NOT_A_NUMBER ? loan.values[index] : number)))
  }

  hold(index: number, value: unknown): void {
    this.values[index] = value
    numbers[index] = NOT_A_NUMBER
  }

  repay(values: unknown[]): void {
    for (const [index, slot] of this.slots.entries()) Reflect.set(globalThis, slot, values[index])
    open = undefined
  }
}
