// JavaScript reads `{ a: 1, b: 2 }` at the start of a statement as a block. At the end of a cell it is meant as a value.
import { tokenizer, tokTypes, type Token } from 'acorn'
import { lineBreaksOf } from './parse.ts'

/** The type of the second token after the brace: in `{ a: 1 }`, `{ a, b }` and `{ a }`. */
const AFTER_KEY = new Set([tokTypes.colon, tokTypes.comma, tokTypes.braceR])

export interface LastBraces {
  /** The cell up to them. */
  before: string
  /** The cell with them as an expression. */
  asObject: string
  /** They open as no useful block does. `{ if (a) { b() } }` is an object too, but not one that anybody means. */
  opensWithKey: boolean
}

/** The pair of braces that ends a cell, if it stands where a statement could start. */
export function lastBraces(source: string): LastBraces | undefined {
  let tokens: Token[]
  try {
    tokens = [...tokenizer(source, { ecmaVersion: 'latest' })]
  } catch {
    return undefined
  }
  const last = tokens.findLastIndex(({ type }) => type !== tokTypes.semi)
  const close = tokens[last]
  if (close?.type !== tokTypes.braceR) return undefined
  let depth = 0
  const first = tokens.findLastIndex(({ type }) => {
    if (type === tokTypes.braceR) depth++
    return (type === tokTypes.braceL || type === tokTypes.dollarBraceL) && --depth === 0
  })
  const [previous, open] = [tokens[first - 1], tokens[first]]
  if (!open || previous?.type === tokTypes._return) return undefined
  const follows = previous && previous.type !== tokTypes.semi && previous.type !== tokTypes.braceR
  if (follows && !lineBreaksOf(source.slice(previous.end, open.start))) return undefined
  const before = source.slice(0, open.start)
  return {
    before,
    asObject: `${before};(${source.slice(open.start, close.end)})${source.slice(close.end)}`,
    opensWithKey: AFTER_KEY.has((tokens[first + 2] ?? close).type),
  }
}
