// Finds the one closing token that a rejected cell lacks at its end.
import { parses } from './compile.ts'

const TOKENS = [')', ']', '}', '`', "'", '"', '*/']

/** Undefined unless exactly one token makes the cell parse. */
export function missingClosing(source: string): { at: number; text: string } | undefined {
  const end = source.trimEnd().length
  const fixes = TOKENS.flatMap((token) => {
    const isBracket = ')]}'.includes(token)
    const places = [{ at: end, text: token }]
    // A bracket may belong before a final semicolon, or below a final comment.
    if (isBracket && source[end - 1] === ';') places.push({ at: end - 1, text: token })
    if (isBracket) places.push({ at: end, text: `\n${token}` })
    return places.find(({ at, text }) => parses(source.slice(0, at) + text + source.slice(at))) ?? []
  })
  return fixes.length === 1 ? fixes[0] : undefined
}
