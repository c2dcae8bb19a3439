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

interface Job {
  a: string[]
  b: string[]
  budget: number
  /** Takes each pair of lines that stayed, in order. */
  keep: (pair: Pair) => void
}

/** Myers' cost grows with the square of this. Past it, lines that occur once on each side anchor the result. */
const MAX_EDIT_LENGTH = 600
/** With no such lines, this many at a time are compared, which Myers always manages. */
const WINDOW = MAX_EDIT_LENGTH / 2
/** The work allowed, in comparisons of equal lines: about half a second, and more a line. What is left counts as replaced. */
const BUDGET = { fixed: 120_000_000, perLine: 200 }
/** Lines that differ make Myers open another path. */
const MISMATCH_COST = 30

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

/** The positions in `left` and `right` of the lines that stayed. Undefined if too many did not. */
function myers(job: Job, left: number[], right: number[]): Pair[] | undefined {
  // Half is left for the cheaper ways.
  const floor = job.budget / 2
  const comparator = (x: number, y: number): boolean => {
    const equal = job.budget > floor && job.a[x] === job.b[y]
    job.budget -= equal ? 1 : MISMATCH_COST
    return equal
  }
  const parts = job.budget > 0 ? diffArrays(left, right, { maxEditLength: MAX_EDIT_LENGTH, comparator }) : undefined
  if (!parts || job.budget <= floor) return undefined
  const pairs: Pair[] = []
  let [x, y] = [0, 0]
  for (const { added, removed, count } of parts) {
    if (!added && !removed) for (let step = 0; step < count; step++) pairs.push([x + step, y + step])
    if (!added) x += count
    if (!removed) y += count
  }
  return pairs
}

/** Only the first half of a window is believed, since its end is no real end of the texts. */
function slide(job: Job, left: number[], right: number[]): void {
  for (let [x, y] = [0, 0]; x < left.length && y < right.length && job.budget > 0;) {
    const pairs = myers(job, left.slice(x, x + WINDOW), right.slice(y, y + WINDOW)) ?? []
    const early = pairs.filter((pair) => Math.min(...pair) < WINDOW / 2)
    for (const pair of early) job.keep([left[x + pair[0]]!, right[y + pair[1]]!])
    const last = early.at(-1) ?? [WINDOW / 2, WINDOW / 2]
    ;[x, y] = [x + last[0] + 1, y + last[1] + 1]
  }
}

function match(job: Job, olds: number[], news: number[], anchor: boolean): void {
  const { a, b, keep } = job
  const [inOld, inNew] = [places(a, olds), places(b, news)]
  // A line that one side lacks can match nothing. Dropping those first makes a full rewrite cheap.
  const left = olds.filter((at) => inNew.has(a[at]!))
  const right = news.filter((at) => inOld.has(b[at]!))
  if (left.length === 0) return
  const pairs = myers(job, left, right)
  if (pairs) return pairs.forEach(([x, y]) => keep([left[x]!, right[y]!]))
  const unique = (anchor ? left : []).flatMap((at): Pair[] => {
    const there = inNew.get(a[at]!)!
    return inOld.get(a[at]!) === at && there >= 0 ? [[at, there]] : []
  })
  if (unique.length === 0) return slide(job, left, right)
  let [x, y] = [olds[0]!, news[0]!]
  const fill = (oldEnd: number, newEnd: number): void => {
    if (x < oldEnd && y < newEnd) match(job, range(x, oldEnd), range(y, newEnd), false)
  }
  for (const pair of longestAscending(unique)) {
    fill(...pair)
    keep(pair)
    ;[x, y] = [pair[0] + 1, pair[1] + 1]
  }
  fill(olds.at(-1)! + 1, news.at(-1)! + 1)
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
  const budget = BUDGET.fixed + BUDGET.perLine * (a.length + b.length)
  match({ a, b, budget, keep }, range(start, oldEnd), range(start, newEnd), true)
  keep([oldEnd, newEnd])
  return edits
}

export function countEdits(edits: Edit[]): [added: number, removed: number] {
  return edits.reduce<[number, number]>(
    ([added, removed], edit) => [added + edit.newEnd - edit.newStart, removed + edit.oldEnd - edit.oldStart],
    [0, 0],
  )
}
