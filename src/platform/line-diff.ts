/** Compares two texts by line, in time close to linear whatever they hold. Line counts and the diff view both use it. */
import { diffArrays } from 'diff'

/** Old lines `[oldStart, oldEnd)` became new lines `[newStart, newEnd)`, counted from 0. */
export interface Edit {
  oldStart: number
  oldEnd: number
  newStart: number
  newEnd: number
}

type Pair = [oldLine: number, newLine: number]

/** Myers' cost grows with the square of this. Past it, lines that occur once on each side anchor the result. */
const MAX_EDIT_LENGTH = 600

/** Each line keeps its ending, so a changed ending or a missing last newline is a change. */
export function splitLines(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=\n)/)
}

function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, at) => start + at)
}

/** The longest run of pairs whose new lines ascend as their old lines do. */
function longestAscending(pairs: Pair[]): Pair[] {
  type Link = { pair: Pair; previous: Link | undefined }
  const tails: Link[] = []
  for (const pair of pairs) {
    let low = 0
    for (let high = tails.length; low < high;) {
      const middle = (low + high) >> 1
      if (tails[middle]!.pair[1] < pair[1]) low = middle + 1
      else high = middle
    }
    tails[low] = { pair, previous: tails[low - 1] }
  }
  const run: Pair[] = []
  for (let link = tails.at(-1); link; link = link.previous) run.push(link.pair)
  return run.reverse()
}

/** Where each line is, or -1 for one that repeats. */
function places(lines: string[], within: number[]): Map<string, number> {
  const found = new Map<string, number>()
  for (const at of within) found.set(lines[at]!, found.has(lines[at]!) ? -1 : at)
  return found
}

/** Calls `keep` for each pair of lines that stayed, in order. */
function match(a: string[], b: string[], olds: number[], news: number[], keep: (pair: Pair) => void, anchor: boolean) {
  const [inOld, inNew] = [places(a, olds), places(b, news)]
  // A line that one side lacks can match nothing. Dropping those first makes a full rewrite cheap.
  const left = olds.filter((at) => inNew.has(a[at]!))
  const right = news.filter((at) => inOld.has(b[at]!))
  if (left.length === 0) return
  const parts = diffArrays(
    left.map((at) => a[at]),
    right.map((at) => b[at]),
    { maxEditLength: MAX_EDIT_LENGTH },
  )
  let [x, y] = [0, 0]
  for (const { added, removed, count } of parts ?? []) {
    if (!added && !removed) for (let step = 0; step < count; step++) keep([left[x + step]!, right[y + step]!])
    if (!added) x += count
    if (!removed) y += count
  }
  if (parts || !anchor) return
  const unique = left.flatMap((at): Pair[] => {
    const there = inNew.get(a[at]!)!
    return inOld.get(a[at]!) === at && there >= 0 ? [[at, there]] : []
  })
  ;[x, y] = [olds[0]!, news[0]!]
  const fill = (oldEnd: number, newEnd: number): void => {
    if (x < oldEnd && y < newEnd) match(a, b, range(x, oldEnd), range(y, newEnd), keep, false)
  }
  for (const pair of longestAscending(unique)) {
    fill(...pair)
    keep(pair)
    ;[x, y] = [pair[0] + 1, pair[1] + 1]
  }
  if (unique.length > 0) fill(olds.at(-1)! + 1, news.at(-1)! + 1)
}

export function diffLines(a: string[], b: string[]): Edit[] {
  let start = 0
  let [oldEnd, newEnd] = [a.length, b.length]
  while (start < oldEnd && start < newEnd && a[start] === b[start]) start++
  while (start < oldEnd && start < newEnd && a[oldEnd - 1] === b[newEnd - 1])
    [oldEnd, newEnd] = [oldEnd - 1, newEnd - 1]
  const edits: Edit[] = []
  let [oldStart, newStart] = [start, start]
  const keep = ([x, y]: Pair): void => {
    if (x > oldStart || y > newStart) edits.push({ oldStart, oldEnd: x, newStart, newEnd: y })
    oldStart = x + 1
    newStart = y + 1
  }
  match(a, b, range(start, oldEnd), range(start, newEnd), keep, true)
  keep([oldEnd, newEnd])
  return edits
}

export function countEdits(edits: Edit[]): [added: number, removed: number] {
  return edits.reduce<[number, number]>(
    ([added, removed], edit) => [added + edit.newEnd - edit.newStart, removed + edit.oldEnd - edit.oldStart],
    [0, 0],
  )
}
