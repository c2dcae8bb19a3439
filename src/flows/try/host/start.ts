/** Starting an attempt: a worktree, then a side chat in it. What a failure or a crash leaves half made is settled here. */
import type { ChatLogPort } from '../../../dsh/ports/host/chat-log.ts'
import { Failure } from '../../../platform/failure.ts'
import type { Desks } from '../../../platform/host/desks.ts'
import { ofSubagent, tooMany } from '../../../side-chat/host/failures.ts'
import type { SideChats } from '../../../side-chat/host/index.ts'
import { MAX_OPEN } from '../../../side-chat/host/lifecycle.ts'
import { MAX_TEXT_CHARS } from '../../../side-chat/protocol.ts'
import type { Placed, Worktrees } from '../../../worktree/host/index.ts'
import type { AttemptRecord, Records } from './records.ts'
import { roleOf } from './wording.ts'

const KIND = 'try'

export interface Needs {
  records: Records
  desks: Desks
  worktree: Worktrees
  sideChat: SideChats
  chatLog: ChatLogPort
  report: (error: unknown) => void
}

const NO_INSTRUCTION = { en: 'Say what to try: /try <instruction>', zh: '请说明要尝试什么：/try <指令>' }
const TOO_LONG = {
  en: `The instruction is longer than ${MAX_TEXT_CHARS} characters.`,
  zh: `指令超过了 ${MAX_TEXT_CHARS} 个字符。`,
}
const BLANK = {
  en: 'This chat has no work to try another way yet. Send it a message first.',
  zh: '此对话还没有可以换种方式尝试的工作。请先发送一条消息。',
}

export const worktreeOf = ({ worktree }: Needs, branch: string): Placed | undefined =>
  worktree.list().find((each) => each.branch === branch)

/** Gives the id of the new side chat. From a side chat, it starts from the main chat and is told what was said aside. */
export async function startAttempt(needs: Needs, chat: string, message: string, signal: AbortSignal): Promise<string> {
  const { records, desks, worktree, sideChat, chatLog, report } = needs
  if (!message) throw new Failure(400, 'no-instruction', NO_INSTRUCTION)
  if (message.length > MAX_TEXT_CHARS) throw new Failure(413, 'too-long', TOO_LONG)
  const side = sideChat.get(chat)
  const parent = side?.parent ?? chat
  const { kind, folder: from } = await desks.get(parent)
  if (kind === 'subagent') throw ofSubagent()
  if (sideChat.list(parent).filter(({ open }) => open).length >= MAX_OPEN) throw tooMany(MAX_OPEN)
  if (from === undefined || !(await chatLog.read(parent)).entries.some((entry) => entry.kind === 'user'))
    throw new Failure(409, 'blank', BLANK)
  const aside = side ? (await chatLog.read(side.id, side.start)).entries : []

  let record: AttemptRecord | undefined
  try {
    await desks.claim(parent)
    const { branch, folder } = await worktree.copy(from, {
      signal,
      meanwhile: (name) => records.put((record = { branch: name, parent, adopted: false, discarded: false })),
    })
    signal.throwIfAborted()
    const { id } = await sideChat.create(parent, { kind: KIND, folder, role: roleOf(from, folder, aside), message })
    await records.update(branch, { id })
    return id
  } catch (error) {
    if (record) await settle(needs, record).catch(report)
    throw error
  }
}

/** Joins a half-made attempt to its side chat or, if it never got one, frees its worktree. */
export async function settle(needs: Needs, { branch, parent }: AttemptRecord): Promise<void> {
  const { records, desks, worktree, sideChat } = needs
  for (const { id, kind } of sideChat.list(parent)) {
    const folder = kind === KIND && (await desks.find(id))?.folder
    if (folder && worktree.at(folder)?.branch === branch) return records.update(branch, { id })
  }
  if (worktreeOf(needs, branch)) await worktree.remove(branch, { force: true, reopen: false })
  await records.delete(branch)
}
