/** What crosses the wire for side chats. */
import * as z from 'zod'
import { call, feed } from '../platform/api.ts'

export const MAX_TEXT_CHARS = 200_000

export interface SideChat {
  id: string
  parent: string
  /** Absent until it has a message or is given one. */
  title?: string
  /** Set by the flow that made it, for that flow to know its own. */
  kind?: string
  open: boolean
  /** It has finished a turn that the user has not seen. */
  unread: boolean
  /** Where its own log starts. What comes before is inherited. */
  start: number
}

export const messageText = z.string().max(MAX_TEXT_CHARS).regex(/\S/, 'The text is empty.')

const id = z.string().min(1).max(200)
const ofChat = z.object({ chat: id })
const ofSide = z.object({ id })

export const sideChatApi = {
  /** A chat's side chats, open and closed, oldest first. */
  list: feed<SideChat[]>(),
  /** The most recent open side chat, or a new one. */
  open: call(ofChat).returns<SideChat>(),
  create: call(ofChat).returns<SideChat>(),
  close: call(ofSide).returns(),
  reopen: call(ofSide).returns<SideChat>(),
  /** The user is looking at it. */
  seen: call(ofSide).returns(),
  /** Sends the user's text to the main chat. A repeat with the same key adds nothing. */
  handOver: call(z.object({ id, text: messageText, key: id })).returns(),
  /** Gives the id of the listed chat. */
  promote: call(ofSide).returns<string>(),
}
