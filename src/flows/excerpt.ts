/** Terminal output, cut to a size that a message can carry. */

const MAX_LINE = 1000

function shortLine(padded: string): string {
  const line = padded.trimEnd()
  if (line.length <= MAX_LINE) return line
  return `${line.slice(0, MAX_LINE / 2)} […] ${line.slice(-MAX_LINE / 2)}`.toWellFormed()
}

function countFitting(lines: string[], room: number): number {
  const over = lines.findIndex((line) => (room -= line.length + 1) < 0)
  return over < 0 ? lines.length : over
}

/** Whole lines, about `room` characters of them. The first error is usually at the start and the verdict at the end. */
export function excerpt(text: string, room: number, headShare = 0.25): string {
  const lines = text.trimEnd().split('\n').map(shortLine)
  lines.splice(0, lines.findIndex(Boolean))
  if (countFitting(lines, room) === lines.length) return lines.join('\n')
  const head = countFitting(lines, room * headShare)
  const tail = lines.length - countFitting(lines.toReversed(), room * (1 - headShare))
  return [...lines.slice(0, head), `[… ${tail - head} lines left out]`, ...lines.slice(tail)].join('\n')
}
