/** DSH's own conversation view and composer, for a chat other than the current one. */
import type { ComponentType, ReactNode } from 'react'

export interface Composer {
  focus(): void
  draft(): string
}

export interface EmbeddedChatProps {
  chat: string
  /** Where the chat's own log starts. What it inherited is hidden, and so are our notes to its model. */
  start: number
  /** For the composer, on hosts that let it be set. */
  placeholder: string
  /** Shown in place of a transcript that has nothing in it. */
  empty: ReactNode
  /** Joins the buttons under each answer. */
  answerAction: (text: string) => ReactNode
  /** Gets the composer once it is ready, and undefined when it goes. Keep its identity. */
  onReady: (composer: Composer | undefined) => void
}

export interface TranscriptSelection {
  text: string
  /** In the viewport. */
  bounds: { top: number; bottom: number; left: number; right: number }
}

export interface ChatViewPort {
  /**
   * Loads the view. It fills its parent, takes the keyboard only when told to, and a file dropped on it reaches its
   * composer alone.
   */
  load(): Promise<ComponentType<EmbeddedChatProps>>
  /** The text selected within the main transcript now, if any. */
  selection(): TranscriptSelection | undefined
}
