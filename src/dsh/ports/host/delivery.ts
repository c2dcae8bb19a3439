/** Putting messages into a chat from inside the host. */
import type { NoteTag } from './chat-log.ts'

export interface Letter {
  /** A chat takes one letter with this key, ever. */
  key: string
  text: string
  /** The sending chat. Without it the letter counts as typed by the user, and has the user's authority. */
  from?: string
}

export interface StepNote extends NoteTag {
  text: string
}

export interface Step {
  chat: string
  /** Whether a message from the user or from another chat enters with this step. */
  prompted: boolean
}

/** Notes go ahead of the step's messages. `refuse` drops those messages and ends the turn. */
export type StepVerdict = StepNote[] | 'refuse'

export interface DeliveryPort {
  /**
   * Queues a letter for a turn of its own, waking a sleeping chat and interrupting nothing. It is on disk when this
   * resolves. Gives false for a repeat: a key already taken, or another chat's text that is still in the queue.
   */
  send(chat: string, letter: Letter): Promise<boolean>
  /** Calls back when a message from the user or from another chat joins any chat's queue. */
  onPrompt(listener: (chat: string, text: string) => void): void
  /** Runs before each model request of every chat, after any compaction. Answer `undefined` at once to pass. */
  beforeStep(decide: (step: Step) => Promise<StepVerdict> | undefined): void
}
