/** The private shapes of DSH 0.1's slot renderer and session service that an embedded chat is built from. */
import type { ComponentType, ReactElement } from 'react'
import type { Source } from '../../../common/client/chats.ts'
import type { Transcript } from '../../../common/client/transcript.ts'
import { service, type Cordis } from '../../../common/cordis.ts'

export interface Conversation {
  chat: Transcript
  queue: readonly { placement: string }[]
  hasMore: boolean
  blank: boolean
  running: boolean
  composerPhase: string
  openState: string
}

/** What DSH hands to every component of one chat. */
export interface SessionInfo {
  hooks: { session: Source<Conversation>; input: Source<{ draft: string }> }
}

export interface Entry {
  component: ComponentType<never>
  options: { id?: string; order?: number }
  children?: Record<string, unknown>
}

export interface RendererHost {
  subscribe(slot: string, listener: () => void): () => void
  getVersion(slot: string): number
  specOf(slot: string): unknown
  entriesOf(slot: string): readonly Entry[]
  entriesOfSlot(slot: string): readonly Entry[]
  isLive(entry: Entry): boolean
  reportEntryError(slot: string, entry: Entry, error: unknown): void
  sessions: { provideInfo: Source<SessionInfo> }
}

export interface Sessions {
  list: Source<unknown>
  provideInfo(id: string): SessionInfo | undefined
  binding(id: string): { session: { open(): Promise<void> } } | undefined
}

/** The element that renders the whole app. It provides the renderer's host to everything below it. */
export function rootElement(ctx: Cordis): ReactElement<{ value: RendererHost }> {
  const slots = service<{ renderSlot(slot: 'root', props: object): ReactElement<{ value: RendererHost }> }>(
    ctx,
    'slots',
  )
  const element = slots.renderSlot('root', {})
  const host = element.props.value as Partial<RendererHost> | undefined
  if (!host?.entriesOfSlot || !host.sessions?.provideInfo || !host.specOf?.('conversation'))
    throw new Error("This DSH's renderer cannot show a second conversation.")
  return element
}
