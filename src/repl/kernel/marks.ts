// What the compiler writes into a cell, and how to take it out again wherever compiled text could be seen.

/** Invisible, and legal inside an identifier: names that end in it cannot collide with the model's. */
export const MARK = '\u034f'

/** The running cell's `CellContext`. Only top-level code uses it, so functions can be restored without one. */
export const CONTEXT = `cell${MARK}`
/** Returns its argument, or throws when the code's cell has been stopped. */
export const GUARD = `await${MARK}`
export const GUARD_END = `/*${MARK}*/)`
/** Stands for `import` in `import()` and `import.meta`. */
export const IMPORT = `import${MARK}`
/** An object whose properties read a binding and refuse to be assigned. */
export const CONSTANT = `const${MARK}`
/** Where a class with `#private` members hands over their readers and writers (see snapshot/privates.ts). */
export const PRIVATES = `private${MARK}`

/** A function that returns its first argument (see loan.ts). */
export const FIRST = `first${MARK}`

/** Encloses inserted text that `unmark` takes out whole. */
export const hidden = (text: string): string => `/*${MARK}<*/${text}/*${MARK}>*/`

/** Where a binding lives when libraries must not see it under its own name, such as `URL` or `window`. */
export const aliasOf = (name: string): string => name + MARK
/** Like the alias, but undefined where that would throw: the operand of `typeof`. */
export const probeOf = (name: string): string => name + MARK.repeat(2)
/** A top-level function's local name, which leaves its own name to the binding. */
export const hoistedOf = (name: string): string => name + MARK.repeat(3)

export const fileOf = (cell: number): string => `cell-${cell}`

/** Written into the text of each function and class, so that a snapshot can tell what a function value is. */
export interface Stamp {
  cell: number
  line: number
  /** Counts a cell's functions from the outside in. */
  index: number
  form: 'function' | 'method' | 'class'
  /** It uses something that its text does not bring back, such as a local of an enclosing function. */
  closure: boolean
  /** For a class's method, the class's index. */
  owner: number | undefined
}

const FORMS = ['function', 'method', 'class'] as const
const STAMP = /\/\*\u034f(\d+),(\d+),(\d+),(\d),([01]),(\d*)\*\//g
const INSERTED =
  /\/\*\u034f<\*\/.*?\/\*\u034f>\*\/|\/\*\u034f\*\/\)|\/\*\u034f[\d,]+\*\/|await\u034f\((?:\);)?|const\u034f\./g
const NAME_MARKS = /(?<=[\p{ID_Continue}$])\u034f+/gu

export function stampText({ cell, line, index, form, closure, owner }: Stamp): string {
  return `/*${MARK}${[cell, line, index, FORMS.indexOf(form), +closure, owner].join()}*/`
}

/** The stamp of the function with this compiled text: of all the stamps in it, the outermost. */
export function stampIn(text: string): Stamp | undefined {
  let own: RegExpExecArray | undefined
  for (const match of text.matchAll(STAMP)) if (!own || Number(match[3]) < Number(own[3])) own = match
  if (!own) return undefined
  const [, cell, line, index, form, closure, owner] = own
  return {
    cell: Number(cell),
    line: Number(line),
    index: Number(index),
    form: FORMS[Number(form)] ?? 'function',
    closure: closure === '1',
    owner: owner ? Number(owner) : undefined,
  }
}

/** For a message, which may name an identifier. */
export function unmarkNames(text: string): string {
  return text.replace(NAME_MARKS, '')
}

/** For compiled code. */
export function unmark(text: string): string {
  return text.includes(MARK) ? unmarkNames(text.replace(INSERTED, '')) : text
}

// oxlint-disable-next-line typescript/unbound-method -- always called with a receiver
const nativeText = Function.prototype.toString

/** A restored class or method is built from a trimmed text. This keeps the whole one. */
export const wholeTexts = new WeakMap<object, string>()

export function compiledText(fn: object): string {
  return wholeTexts.get(fn) ?? nativeText.call(fn)
}

/** Makes `String(fn)` ordinary JavaScript, for code that sends a function to a browser or a worker. */
export function hideMarks(): void {
  const methods = {
    toString(this: object): string {
      return unmark(compiledText(this))
    },
  }
  Object.defineProperty(Function.prototype, 'toString', { value: Reflect.get(methods, 'toString') })
}
