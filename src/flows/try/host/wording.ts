/** What the attempt's model and the parent's are told. */
import type { LogEntry } from '../../../dsh/ports/host/chat-log.ts'
import type { SideChat } from '../../../side-chat/protocol.ts'

const MAX_NAMED = 30
const ASIDE = { messages: 6, chars: 1500 }

export function roleOf(parentFolder: string, folder: string, aside: LogEntry[]): string {
  const messages = aside.flatMap((entry) =>
    entry.kind === 'user' || entry.kind === 'assistant' ? `\n${entry.kind}: ${entry.text.slice(0, ASIDE.chars)}` : [],
  )
  const background = `The user started you from another side chat, which ended:${messages.slice(-ASIDE.messages).join('')}\n`
  return (
    `Try the approach that the user gives you, in ${folder}: your own copy of the main chat's files, ` +
    `uncommitted ones included. Inherited absolute paths, in messages and in variables, point at the main chat's ` +
    `folder, ${parentFolder}. Never write there: use the same path under your own. The main chat's latest edits ` +
    `may be missing from your copy. Do not merge or push: the user will adopt or discard your changes.` +
    (messages.length > 0 ? ` ${background}` : '')
  )
}

export function adoptionOf({ id, title = '' }: SideChat, files: string[]): string {
  const more = files.length > MAX_NAMED ? ` and ${files.length - MAX_NAMED} more` : ''
  return (
    `The user adopted the attempt of side chat ${id} (${JSON.stringify(title)}). Its changes are now ` +
    `uncommitted edits in your folder: ${files.slice(0, MAX_NAMED).join(', ')}${more}. Read them again before you edit them.`
  )
}
