// Finds the one closing token that a rejected cell lacks at its end.
import { withinTime } from '../../time-limit.ts'
import { parses } from './compile.ts'

const TOKENS = [')', ']', '}', '`', "'", '"', '*/']
/** Each try parses the whole cell, and the error is of use without the fix. */
const SEARCH_MS = 3000

interface Fix {
  at: number
  text: string
}

/** Undefined unless exactly one token makes the cell parse. */
export function missingClosing(source: string): Fix | undefined {
  const fixes = withinTime(
    SEARCH_MS,
    () => fixesOf(source),
    () => [],
  )
  return fixes.length === 1 ? fixes[0] : undefined
}

function fixesOf(source: string): Fix[] {
  const end = source.trimEnd().length
  return TOKENS.flatMap((token) => {
    const isBracket = ')]}'.includes(token)
    const places = [{ at: end, text: token }]
    // A bracket may belong before a final semicolon, or below a final comment.
    if (isBracket && source[end - 1] === ';') places.push({ at: end - 1, text: token })
    if (isBracket) places.push({ at: end, text: `\n${token}` })
    return places.find(({ at, text }) => parses(source.slice(0, at) + text + source.slice(at))) ?? []
  })
}
