// Parses a cell's JavaScript: a module that may also `return`, and declare a function twice as a function body may.
import { Parser } from 'acorn'
import type { Program } from 'estree'

declare module 'estree' {
  interface BaseNodeWithoutComments {
    start: number
    end: number
  }
}

/** The flags of acorn's top-level and function scopes. */
const TOP_OR_FUNCTION = 1 | 2

/** Stands for acorn's arrays of a scope's names, which it searches at each declaration. */
class Names extends Set<string> {
  0?: string

  push(name: string): void {
    this[0] ??= name
    this.add(name)
  }

  indexOf(name: string): number {
    return this.has(name) ? 0 : -1
  }
}

const CellParser = Parser.extend(
  (Base) =>
    class extends Base {
      declare scopeStack: object[]

      enterScope(flags: number): void {
        this.scopeStack.push({ flags, var: new Names(), lexical: new Names(), functions: new Names() })
      }
      treatFunctionsAsVarInScope(scope: { flags: number }): boolean {
        return (scope.flags & TOP_OR_FUNCTION) !== 0
      }
      // A cell may export a name of an earlier cell, and two namespaces may export the same name.
      checkLocalExport(): void {}
      checkExport(): void {}
    },
)

export function parse(code: string, { nestedExports = false } = {}): Program {
  return CellParser.parse(code, {
    ecmaVersion: 'latest',
    sourceType: 'module',
    allowReturnOutsideFunction: true,
    allowImportExportEverywhere: nestedExports,
    ranges: true,
  }) as unknown as Program
}

/** Whatever in a text could be an identifier. */
export function wordsOf(text: string): string[] {
  return text.match(/[\p{ID_Continue}$]+/gu) ?? []
}

export const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/g

/** Only the line breaks of a text, so that what replaces it leaves later lines where they were. */
export function lineBreaksOf(text: string): string {
  return text.match(LINE_BREAK)?.join('') ?? ''
}

/** Returns the lookup from an offset in `text` to its line, counted from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const breaks = Array.from(text.matchAll(LINE_BREAK), (match) => match.index)
  return (offset) => countBelow(breaks, offset) + 1
}

export function countBelow(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if ((sorted[middle] ?? 0) < limit) low = middle + 1
    else high = middle
  }
  return low
}

/** Where acorn or sucrase found a syntax error. */
export function offsetOf(error: unknown): number | undefined {
  return error instanceof Error && 'pos' in error && typeof error.pos === 'number' ? error.pos : undefined
}
