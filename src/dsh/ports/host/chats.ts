export type Permission = 'read-only' | 'workspace-write' | 'danger-full-access'

export interface Chat {
  id: string
  /** Where its tools work. */
  folder?: string
  /** The chat that it was forked, seeded or delegated from. */
  parent?: string
  subagent: boolean
  /** How many events at the start of its log are its parent's. */
  inherited: number
  preset?: string
  createdAt: number
}

/** Each is announced synchronously. */
export interface ChatEvents {
  /** The chat is now in memory. `new` covers forks and other children. */
  opened: { chat: Chat; how: 'new' | 'resumed' }
  /** The chat has left memory; it may be resumed later. */
  closed: { chat: Chat }
  /** A message entered its inbox. `human` is false for notes and for messages from plugins. */
  message: { chat: Chat; human: boolean }
  status: { chat: Chat; running: boolean }
  /** `seq` is the event's position in the chat's log. */
  'turn-start': { chat: Chat; turn: number; seq: number }
  'turn-end': { chat: Chat; turn: number; seq: number }
  permission: { chat: Chat; permission: Permission }
}

export interface Note {
  /** What the model reads. */
  text: string
  /** One line for the transcript. */
  summary: string
}

export interface ChatsPort {
  /** A chat that is in memory. */
  live(id: string): Chat | undefined
  allLive(): Chat[]
  /** A chat in memory or on disk. */
  find(id: string): Promise<Chat | undefined>
  list(): Promise<Chat[]>
  /** Brings a chat into memory without starting a turn. Rejects if there is none. */
  load(id: string): Promise<Chat>
  /** Puts the log of a chat in memory on disk now. Until then a crash forgets its last moments, or all of a new chat. */
  save(id: string): Promise<void>
  isRunning(id: string): boolean
  /** Undefined unless the chat is in memory. */
  permission(id: string): Permission | undefined
  /** Tells the model something at its next step, without waking it. Takes effect at once for a chat in memory. */
  note(id: string, note: Note): Promise<void>
  /** Listens until the port's scope closes. */
  on<Name extends keyof ChatEvents>(name: Name, listener: (event: ChatEvents[Name]) => void): void
}
