/** Messages that one agent sends another: who may send, when the user must approve, and when an exchange stops. */
import { createHash } from 'node:crypto'
import type { ApprovalPort } from '../../dsh/ports/host/approval.ts'
import type { ChatLogPort, LogEntry } from '../../dsh/ports/host/chat-log.ts'
import type { ChatsPort, Permission } from '../../dsh/ports/host/chats.ts'
import type { DeliveryPort } from '../../dsh/ports/host/delivery.ts'
import type { ToolCall } from '../../dsh/ports/host/prompt.ts'
import type { Lifecycle } from './lifecycle.ts'

/** Messages between a chat and one of its side chats, in either direction, since the user last wrote in either. */
const MAX_UNATTENDED = 10

const RANK: Record<Permission, number> = { 'read-only': 0, 'workspace-write': 1, 'danger-full-access': 2 }

export interface Rights {
  permission: Permission
  folder?: string
}

/** Whether `target` can write somewhere that `sender` cannot. */
export function isWider(target: Rights, sender: Rights): boolean {
  if (target.permission !== sender.permission) return RANK[target.permission] > RANK[sender.permission]
  return target.permission === 'workspace-write' && target.folder !== sender.folder
}

export function fromSide(id: string, text: string): string {
  return `[side chat ${id}] ${text}`
}

export interface ExchangeNeeds {
  sides: Pick<Lifecycle, 'getOpen'>
  chats: Pick<ChatsPort, 'load' | 'permission'>
  chatLog: ChatLogPort
  delivery: DeliveryPort
  approval: ApprovalPort
}

/** Sends between a side chat and its parent; the caller is one of the two. Gives the tool's result. */
export type Send = (call: ToolCall, tool: string, sideId: string, text: string) => Promise<string>

export function createExchange({ sides, chats, chatLog, delivery, approval }: ExchangeNeeds): Send {
  const exchanges = new Map<string, { attendedAt: number; sent: number }>()

  async function rightsOf(chat: string): Promise<Rights> {
    const { folder } = await chats.load(chat)
    const permission = chats.permission(chat)
    if (permission === undefined) throw new Error(`The permission of chat ${chat} is unknown, so nothing was sent.`)
    return { permission, folder }
  }

  function exchangeOf(sideId: string, entries: LogEntry[]): { sent: number } {
    const attendedAt = entries.reduce((last, { kind, time }) => (kind === 'user' ? Math.max(last, time) : last), 0)
    const known = exchanges.get(sideId)
    const exchange = known?.attendedAt === attendedAt ? known : { attendedAt, sent: 0 }
    exchanges.set(sideId, exchange)
    return exchange
  }

  return async (call, tool, sideId, words) => {
    const { parent, start } = sides.getOpen(sideId)
    const from = call.chat
    const toMain = from === sideId
    const [to, name] = toMain ? [parent, 'the main chat'] : [sideId, `side chat ${sideId}`]
    const text = toMain ? fromSide(sideId, words) : `[main thread] ${words}`

    const [target, sender] = await Promise.all([rightsOf(to), rightsOf(from)])
    const [own, main] = await Promise.all([chatLog.read(sideId, start), chatLog.read(parent)])
    const exchange = exchangeOf(sideId, [...own.entries, ...main.entries])
    if (exchange.sent >= MAX_UNATTENDED) {
      throw new Error(
        `Not sent: ${MAX_UNATTENDED} messages have passed with none from the user. Do not retry; report to the user.`,
      )
    }

    // Counted before any wait, so that calls made side by side cannot pass the limit together.
    exchange.sent += 1
    if (isWider(target, sender)) {
      const rights = target.folder === sender.folder ? target.permission : `${target.permission}, ${target.folder}`
      const reason = {
        en: `Send to ${name}, which has wider permission (${rights}): ${words}`,
        zh: `发送到权限更宽的${toMain ? '主对话' : `侧边对话 ${sideId}`}（${rights}）：${words}`,
      }
      if (!(await approval.ask(call, { tool, reason })))
        throw new Error(`Not sent: ${name} has wider permission, and the user did not approve. Do not retry.`)
    }
    // It may have been closed or promoted during any of the waits above.
    sides.getOpen(sideId)

    // The same words in answer to the same prompt are a retry.
    const prompt = (toMain ? own : main).entries.findLast(({ kind }) => kind === 'user' || kind === 'relay')
    const key = createHash('sha256').update(`${from} ${prompt?.at} ${text}`).digest('base64url')
    if (await delivery.send(to, { key, text, from })) return `Queued for ${name}.`
    exchange.sent -= 1
    return `Already sent to ${name}; not sent again.`
  }
}
