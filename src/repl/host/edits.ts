/** Patches a cell's source as `edit_run_code` asks. Every refusal says what to do next. */
import * as z from 'zod'
import type { PastCell, Revision } from '../../dsh/ports/host/code-runner.ts'
import { messageOf } from '../../platform/failure.ts'
import { MAX_CELL_CHARS } from '../kernel-text.ts'
import type { EditView } from '../protocol.ts'
import { withinTime } from '../time-limit.ts'

const MAX_EDITS = 64
const MAX_PATTERN = 2000
/** Patterns run on the host's thread, so this is the longest that one call can hold up other chats. */
const PATTERN_MS = 250

const literal = z.strictObject({ old_string: z.string().min(1), new_string: z.string() })
const regular = z.strictObject({
  pattern: z.string().min(1).max(MAX_PATTERN),
  replacement: z.string(),
  flags: z.string().optional(),
})
const request = z.object({
  edits: z
    .array(
      z.union(
        [literal, regular],
        `expected {old_string, new_string} with a non-empty old_string, or {pattern, replacement, flags?} with a pattern of at most ${MAX_PATTERN} characters`,
      ),
    )
    .min(1)
    .max(MAX_EDITS),
  expected_target_call_seq: z.int().nullish(),
})

function replaceLiteral(source: string, { old_string, new_string }: z.output<typeof literal>): string {
  // A model cannot see which line breaks a cell has.
  const spellings = [old_string, ...['\n', '\r\n'].map((ending) => old_string.replace(/\r?\n/g, ending))]
  const old = spellings.find((each) => source.includes(each))
  if (!old) throw new Error('old_string is not in the latest cell. Copy it exactly, or send a new run_code.')
  const at = source.indexOf(old)
  if (source.includes(old, at + 1)) throw new Error('old_string matches more than once. Add the text around it.')
  return source.slice(0, at) + new_string + source.slice(at + old.length)
}

function replacePattern(source: string, { pattern, replacement, flags = '' }: z.output<typeof regular>): string {
  const everywhere = new RegExp(pattern, flags.includes('g') ? flags : `${flags}g`)
  const references = replacement.match(/\$[&\d<]/g)?.length ?? 0
  const contexts = replacement.match(/\$[`']/g)?.length ?? 0
  let matches = 0
  // An upper bound, taken first because `replace` would allocate whatever the references multiply to.
  let added = 0
  for (const match of source.matchAll(everywhere)) {
    if (++matches > 1 && !flags.includes('g')) {
      throw new Error('pattern matches more than once. Narrow it, or add the flag "g" to replace every match.')
    }
    const longest = Math.max(...Array.from(match, (group: string | undefined) => group?.length ?? 0))
    added += replacement.length + references * longest + contexts * source.length
    if (added > 4 * MAX_CELL_CHARS) throw tooLong()
  }
  if (matches === 0) throw new Error('pattern matches nothing in the latest cell. Correct it, or send a new run_code.')
  return source.replace(everywhere, replacement)
}

function tooLong(): Error {
  return new Error(`the cell would grow past ${MAX_CELL_CHARS} characters. Keep data in files or variables.`)
}

function applyEdits(original: string, edits: z.output<typeof request>['edits']): string {
  let source = original
  let current = 0
  const applyAll = (): void => {
    for (const edit of edits) {
      current++
      source = 'pattern' in edit ? replacePattern(source, edit) : replaceLiteral(source, edit)
      if (source.length > MAX_CELL_CHARS) throw tooLong()
    }
  }
  const giveUp = (): never => {
    throw new Error(`pattern took more than ${PATTERN_MS} ms. Simplify it, or use old_string.`)
  }
  try {
    if (edits.some((edit) => 'pattern' in edit)) withinTime(PATTERN_MS, applyAll, giveUp)
    else applyAll()
  } catch (error) {
    throw new Error(`Nothing ran. Edit ${current}: ${messageOf(error)}`, { cause: error })
  }
  return source
}

export function revise(input: unknown, latest: PastCell | undefined): Revision {
  const parsed = request.safeParse(input)
  if (!parsed.success) throw new Error(`Nothing ran. The arguments are invalid:\n${z.prettifyError(parsed.error)}`)
  if (!latest) throw new Error('Nothing ran: this chat has no cell to edit yet. Call run_code.')
  const expected = parsed.data.expected_target_call_seq ?? latest.seq
  if (expected !== latest.seq) {
    throw new Error(
      `Nothing ran: expected_target_call_seq ${expected} is stale, as the latest cell is call ${latest.seq}. To change an earlier cell, send it again with run_code.`,
    )
  }
  const code = applyEdits(latest.code, parsed.data.edits)
  const { description } = latest
  return { code, description, view: { description, before: latest.code, after: code } satisfies EditView }
}
