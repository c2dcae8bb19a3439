/**
 * What a side chat's model is told besides the conversation. All of it goes in messages: the system prompt and the
 * tools must stay the parent's, byte for byte, for the provider's prefix cache to apply.
 */
import type { ChatLogPort, LogEntry, LogSlice, Position } from '../../dsh/ports/host/chat-log.ts'
import type { StepNote } from '../../dsh/ports/host/delivery.ts'
import { describe, excerpt, isMessage, said, type Budget, type Said } from './excerpt.ts'
import type { SideRecord } from './records.ts'

const DIGEST_MESSAGES = 10
const DIGEST: Budget = { total: 6000, message: 1500, tool: 200 }
const CATCH_UP: Budget = { total: 4000, message: 1200, tool: 600 }

export const UNFINISHED_CALL = 'The main chat is still running this call. Do not run it again.'

const BACKGROUND = "The main chat's conversation is background: its task, plan and pending calls are not yours."
const DEFAULT_ROLE =
  'Do not continue that work. Do only what is asked of you here, and change files only if asked: ' +
  'the main chat may be working on them.'
const PASSING =
  'The main chat cannot see this one. Use send_to_main only when asked to; read_chat searches its whole log.'
const RELEASE = 'This is now an ordinary chat, no longer a side chat. The notes about a main chat no longer apply.'

type Note = Extract<LogEntry, { kind: 'note' }>

function notesIn(slice: LogSlice): Note[] {
  return slice.entries.filter((entry) => entry.kind === 'note')
}

function roleNote({ id, role }: SideRecord): StepNote {
  return { topic: 'role', text: `You are now side chat ${id}. ${BACKGROUND} ${role ?? DEFAULT_ROLE} ${PASSING}` }
}

/** The last messages, with the tool calls among them as far as there is room. */
function recent(entries: Said[]): string {
  const messages = entries.filter(isMessage).slice(-DIGEST_MESSAGES)
  const from = messages[0]?.at ?? 0
  const room = DIGEST.total - excerpt(messages, DIGEST).length
  const tools = entries.filter((entry) => entry.at >= from && !isMessage(entry))
  const count = Math.floor(room / (DIGEST.tool + 60))
  const kept = [...messages, ...(count > 0 ? tools.slice(-count) : [])]
  return excerpt(
    kept.sort((a, b) => a.at - b.at),
    DIGEST,
  )
}

async function digestNote(log: ChatLogPort, { parent }: SideRecord): Promise<StepNote> {
  const { entries, end, activity } = await log.read(parent)
  const text = `The main chat's latest messages (background):\n${recent(said(entries))}\nIt is ${describe(activity)}.`
  return { topic: 'parent', mark: end, text }
}

async function catchUpNotes(log: ChatLogPort, side: SideRecord, from: Position, first: boolean): Promise<StepNote[]> {
  const { entries, end, activity } = await log.read(side.parent, from)
  const news = said(entries).filter((entry) => entry.kind !== 'relay' || entry.from !== side.id)
  // An approval and a half-written answer are news without being entries, and an inherited log does not show them.
  const underway = activity.kind === 'approval' || (activity.kind === 'writing' && activity.draft !== '')
  if (news.length === 0 && !(underway && (first || end > from))) return []
  const lines = ['Meanwhile in the main chat (background):', excerpt(news, CATCH_UP), `It is ${describe(activity)}.`]
  return [{ topic: 'parent', mark: end, text: lines.filter(Boolean).join('\n') }]
}

/**
 * The notes that a side chat needs before its next request. What it has been told is read from its own log, so a
 * stop, a crash or a compaction can neither lose a note nor repeat one.
 */
export async function notesFor(log: ChatLogPort, side: SideRecord, prompted: boolean): Promise<StepNote[]> {
  const told = notesIn(await log.read(side.id, side.start))
  const role = told.some((note) => note.topic === 'role' && !note.compacted) ? [] : [roleNote(side)]
  if (!prompted) return role
  const mark = told.findLast((note) => note.topic === 'parent')?.mark
  if (mark === undefined && side.context === 'digest') return [await digestNote(log, side), ...role]
  return [...(await catchUpNotes(log, side, mark ?? side.parentEnd, told.length === 0)), ...role]
}

/** For a chat that is not a side chat: ends the role that it took over from one, by promotion or by a fork. */
export async function releaseNotes(log: ChatLogPort, chat: string): Promise<StepNote[]> {
  const last = notesIn(await log.read(chat)).findLast((note) => note.topic === 'role' || note.topic === 'release')
  return last?.topic === 'role' ? [{ topic: 'release', text: RELEASE }] : []
}
