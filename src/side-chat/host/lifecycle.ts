/** A side chat's life: made, used, closed, reopened, promoted. */
import { randomBytes } from 'node:crypto'
import type { ChatLogPort } from '../../dsh/ports/host/chat-log.ts'
import type { ChatsPort } from '../../dsh/ports/host/chats.ts'
import type { ChildChatsPort } from '../../dsh/ports/host/child-chats.ts'
import { SIDE_CHAT_PREFIX, type Desks } from '../../platform/host/desks.ts'
import { createTurns } from '../../platform/turns.ts'
import { busySide, closedSide, emptySide, ofSubagent, tooMany, unknownSide } from './failures.ts'
import { UNFINISHED_CALL } from './notes.ts'
import type { Records, SideRecord } from './records.ts'

export const MAX_OPEN = 20
/** DSH compacts at 0.8 by default: a child above this would soon spend a request on summarising its inheritance. */
const NEARLY_FULL = 0.75

export interface SideChatOptions {
  /** The parent's folder by default. */
  folder?: string
  /** Replaces what the standard role note says about the side chat's own job. It survives compaction. */
  role?: string
  title?: string
  /** Marks it as a flow's own. It is then never "the most recent", so a stray question cannot land in it. */
  kind?: string
}

export interface Lifecycle {
  /** True from before DSH creates it, and false once it has been promoted in place. */
  has(id: string): boolean
  /** Throws unless it is a side chat, open or closed. */
  get(id: string): SideRecord
  /** Throws unless it is an open side chat. */
  getOpen(id: string): SideRecord
  /** The most recent open one that no flow has made for a job of its own. */
  latest(parent: string): SideRecord | undefined
  /** `chat` is the parent, or one of its side chats. */
  create(chat: string, options?: SideChatOptions): Promise<SideRecord>
  latestOrNew(chat: string): Promise<SideRecord>
  close(id: string): Promise<void>
  reopen(id: string): Promise<SideRecord>
  promote(id: string): Promise<string>
}

export interface LifecycleNeeds {
  records: Records
  desks: Pick<Desks, 'get' | 'release'>
  chats: Pick<ChatsPort, 'load' | 'isRunning'>
  childChats: ChildChatsPort
  chatLog: ChatLogPort
  context: () => SideRecord['context']
}

export function createLifecycle({ records, desks, chats, childChats, chatLog, context }: LifecycleNeeds): Lifecycle {
  // One family's changes run in turn, so that a double click cannot make or promote two chats.
  const turns = createTurns()
  function inTurn<Result>(chat: string, job: (parent: string) => Promise<Result>): Promise<Result> {
    const parent = records.get(chat)?.parent ?? chat
    return turns(parent, () => job(parent))
  }

  const unrecorded = new Set<string>()

  function get(id: string): SideRecord {
    const side = records.get(id)
    if (!side || side.state === 'promoted') throw unknownSide(id)
    return side
  }
  function getOpen(id: string): SideRecord {
    const side = get(id)
    if (side.state !== 'open') throw closedSide(id)
    return side
  }
  const opened = (parent: string): SideRecord[] => records.of(parent).filter((side) => side.state === 'open')
  const latest = (parent: string): SideRecord | undefined =>
    opened(parent)
      .filter((side) => side.kind === undefined)
      .sort((a, b) => a.usedAt - b.usedAt)
      .at(-1)
  function checkRoom(parent: string): void {
    if (opened(parent).length >= MAX_OPEN) throw tooMany(MAX_OPEN)
  }

  async function make(parent: string, { folder, ...described }: SideChatOptions = {}): Promise<SideRecord> {
    checkRoom(parent)
    if ((await desks.get(parent)).kind === 'subagent') throw ofSubagent()
    await chats.load(parent)
    const id = SIDE_CHAT_PREFIX + randomBytes(6).toString('hex')
    const whole = context() === 'full' && chatLog.fullness(parent) < NEARLY_FULL
    const history = whole ? 'whole' : 'none'
    unrecorded.add(id)
    const child = await childChats.create({ id, parent, folder, history, unfinished: UNFINISHED_CALL })
    const now = Date.now()
    await records.put({
      ...described,
      ...child,
      id,
      parent,
      context: whole ? 'full' : 'digest',
      state: 'open',
      unread: false,
      createdAt: now,
      usedAt: now,
    })
    unrecorded.delete(id)
    return get(id)
  }

  async function putAway(id: string): Promise<void> {
    await childChats.stop(id)
    await desks.release(id)
    // Each holds a copy of its parent's log. It may have been reopened meanwhile, or be being so.
    await turns(id, async () => (records.get(id)?.state === 'open' ? undefined : childChats.unload(id)))
  }

  return {
    has: (id) => unrecorded.has(id) || records.get(id) !== undefined,
    get,
    getOpen,
    latest,
    create: (chat, options) => inTurn(chat, (parent) => make(parent, options)),
    latestOrNew: (chat) => inTurn(chat, async (parent) => latest(parent) ?? make(parent)),
    // Not in turn: stopping waits for a tool to end, and the family must not wait with it.
    async close(id) {
      if (get(id).state === 'closed') return
      await records.update(id, { state: 'closed', unread: false })
      await putAway(id)
    },
    reopen: (id) =>
      inTurn(id, async (parent) => {
        if (get(id).state === 'closed') checkRoom(parent)
        await turns(id, () => chats.load(id).then(() => records.update(id, { state: 'open', usedAt: Date.now() })))
        return get(id)
      }),
    promote: (id) =>
      inTurn(id, async () => {
        const { title } = getOpen(id)
        if (chats.isRunning(id)) throw busySide()
        if (title === undefined) throw emptySide()
        // Marked first, so that nothing is delivered to it behind the copy's back.
        records.hold(id, { state: 'promoted' })
        const listed = await childChats.promote(id, title).catch((error: unknown) => {
          records.hold(id, { state: 'open' })
          throw error
        })
        await (listed === id ? records.delete(id) : records.update(id, { state: 'promoted' }).then(() => putAway(id)))
        return listed
      }),
  }
}
