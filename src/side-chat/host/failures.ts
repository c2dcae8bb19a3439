/** The ways a side chat's operations are refused. */
import { Failure } from '../../platform/failure.ts'

export const unknownSide = (id: string): Failure =>
  new Failure(404, 'no-side-chat', { en: `There is no side chat ${id}.`, zh: `找不到侧边对话 ${id}。` })

export const closedSide = (id: string): Failure =>
  new Failure(409, 'side-chat-closed', {
    en: `Side chat ${id} is closed. Only the user can reopen it.`,
    zh: `侧边对话 ${id} 已关闭，需要先重新打开。`,
  })

export const busySide = (): Failure =>
  new Failure(409, 'side-chat-busy', {
    en: 'The side chat is still working. Let it finish, or stop it, and try again.',
    zh: '侧边对话仍在运行。请等待完成或先停止，然后重试。',
  })

export const emptySide = (): Failure =>
  new Failure(409, 'side-chat-empty', {
    en: 'The side chat has no messages yet.',
    zh: '侧边对话还没有消息。',
  })

export const tooMany = (limit: number): Failure =>
  new Failure(409, 'too-many-side-chats', {
    en: `A chat can have ${limit} side chats open. Close one first.`,
    zh: `一个对话最多同时打开 ${limit} 个侧边对话，请先关闭一个。`,
  })

export const ofSubagent = (): Failure =>
  new Failure(409, 'subagent', { en: 'A subagent cannot have side chats.', zh: '子代理不能使用侧边对话。' })
