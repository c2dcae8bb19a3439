/** Turns a pair of texts, or a git patch, into the flat rows that the diff view windows over. */
import { parsePatch, type StructuredPatch } from 'diff'
import { diffLines, splitLines } from '../../line-diff.ts'

/** `name` chooses the syntax colours. */
export type DiffSource = { before: string; after: string; name?: string } | { patch: string }

/** Consecutive lines of one version of a file, each with its ending. */
export interface Side {
  name: string
  lines: string[]
  firstNumber: number
}

export interface Line {
  side: Side
  at: number
}

type Block =
  | { kind: 'file'; name: string; from?: string; note?: 'binary' | 'added' | 'deleted' }
  | { kind: 'skip'; count: number }
  | { kind: 'same' | 'change'; old: Side; new: Side; oldAt: number; newAt: number; oldCount: number; newCount: number }

export interface Diff {
  blocks: Block[]
  /** A patch has no more context to show. */
  whole: boolean
}

export type Row =
  | Extract<Block, { kind: 'file' }>
  /** `block` is what to unfold, if anything can be. */
  | { kind: 'fold'; count: number; block?: number }
  /** In the unified layout a changed row shows `only` one side; the other is there to compare words with. */
  | { kind: 'same' | 'change'; old?: Line; new?: Line; only?: 'old' | 'new' }

const CONTEXT = 3

function ofTexts(before: string, after: string, name: string): Diff {
  const [old, now] = [before, after].map((text): Side => ({ name, lines: splitLines(text), firstNumber: 1 })) as [
    Side,
    Side,
  ]
  const edits = diffLines(old.lines, now.lines)
  const blocks: Block[] = []
  let [oldAt, newAt] = [0, 0]
  const upTo = (kind: 'same' | 'change', oldEnd: number, newEnd: number): void => {
    const [oldCount, newCount] = [oldEnd - oldAt, newEnd - newAt]
    if (oldCount + newCount > 0) blocks.push({ kind, old, new: now, oldAt, newAt, oldCount, newCount })
    ;[oldAt, newAt] = [oldEnd, newEnd]
  }
  for (const edit of edits) {
    upTo('same', edit.oldStart, edit.newStart)
    upTo('change', edit.oldEnd, edit.newEnd)
  }
  if (edits.length > 0) upTo('same', old.lines.length, now.lines.length)
  return { blocks, whole: true }
}

function addFile({ oldFileName, newFileName, hunks, isBinary }: StructuredPatch, { blocks }: Diff): void {
  const [from, to] = [oldFileName, newFileName].map((path) =>
    path === '/dev/null' ? undefined : path?.replace(/^[ab]\//, ''),
  )
  const name = to ?? from ?? ''
  const note = isBinary ? 'binary' : !from ? 'added' : !to ? 'deleted' : undefined
  if (name) blocks.push({ kind: 'file', name, from: from === name ? undefined : from, note })
  let next = 1
  for (const hunk of hunks) {
    if (hunk.oldStart > next) blocks.push({ kind: 'skip', count: hunk.oldStart - next })
    next = hunk.oldStart + hunk.oldLines
    const old: Side = { name, lines: [], firstNumber: hunk.oldStart }
    const now: Side = { name, lines: [], firstNumber: hunk.newStart }
    let block: Extract<Block, { old: Side }> | undefined
    for (const [at, line] of hunk.lines.entries()) {
      if (line.startsWith('\\')) continue
      const text = line.slice(1) + (hunk.lines[at + 1]?.startsWith('\\') ? '' : '\n')
      const kind = /^[+-]/.test(line) ? 'change' : 'same'
      if (block?.kind !== kind) {
        block = { kind, old, new: now, oldAt: old.lines.length, newAt: now.lines.length, oldCount: 0, newCount: 0 }
        blocks.push(block)
      }
      if (line[0] !== '+') block.oldCount = old.lines.push(text) - block.oldAt
      if (line[0] !== '-') block.newCount = now.lines.push(text) - block.newAt
    }
  }
}

export function readDiff(source: DiffSource): Diff {
  if (!('patch' in source)) return ofTexts(source.before, source.after, source.name ?? '')
  const diff: Diff = { blocks: [], whole: false }
  for (const file of parsePatch(source.patch)) addFile(file, diff)
  return diff
}

/** `unfolded` has the indexes of the unchanged blocks to show in full. */
export function rowsOf({ blocks, whole }: Diff, split: boolean, unfolded: ReadonlySet<number>): Row[] {
  const rows: Row[] = []
  for (const [index, block] of blocks.entries()) {
    if (block.kind === 'file') rows.push(block)
    else if (block.kind === 'skip') rows.push({ kind: 'fold', count: block.count })
    else {
      const { kind, oldCount, newCount } = block
      const add = (from: number, to: number, only?: 'old' | 'new'): void => {
        for (let at = from; at < to; at++) {
          const old = at < oldCount ? { side: block.old, at: block.oldAt + at } : undefined
          rows.push({ kind, only, old, new: at < newCount ? { side: block.new, at: block.newAt + at } : undefined })
        }
      }
      const [head, tail] = [index === 0 ? 0 : CONTEXT, index === blocks.length - 1 ? 0 : CONTEXT]
      const count = oldCount - head - tail
      if (kind === 'same' && whole && count > CONTEXT && !unfolded.has(index)) {
        add(0, head)
        rows.push({ kind: 'fold', count, block: index })
        add(oldCount - tail, oldCount)
      } else if (kind === 'same' || split) add(0, Math.max(oldCount, newCount))
      else {
        add(0, oldCount, 'old')
        add(0, newCount, 'new')
      }
    }
  }
  return rows
}
