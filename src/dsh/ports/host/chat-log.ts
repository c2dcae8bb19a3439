/** What a chat has said and done, in our own words. Reading a sleeping chat does not wake it. */

/** A place in one chat's log. Later places are greater. */
export type Position = number

/** Tells our notes apart, so that a feature can find in the log what it has already said. */
export interface NoteTag {
  topic: string
  /** A number of the writer's choice. */
  mark?: number
}

interface Placed {
  at: Position
  time: number
}

export type LogEntry = Placed &
  (
    | { kind: 'user' | 'assistant'; text: string }
    /** A message that another chat delivered. */
    | { kind: 'relay'; text: string; from: string }
    /** `text` is the arguments, as JSON. */
    | { kind: 'call'; tool: string; text: string }
    | { kind: 'result'; tool: string; text: string; failed: boolean }
    /** `compacted`: the model no longer sees it. */
    | ({ kind: 'note'; compacted: boolean } & NoteTag)
  )

export type Activity =
  | { kind: 'idle' | 'stopped' | 'failed' }
  /** `draft` is the text of the answer that is still streaming. */
  | { kind: 'writing'; draft: string }
  | { kind: 'tool' | 'approval'; tool: string }

export interface LogSlice {
  entries: LogEntry[]
  /** Where the next read starts. */
  end: Position
  /** What the chat is doing now, or how its last turn ended. */
  activity: Activity
}

export interface ChatLogPort {
  /** Everything from `from` on, compacted history included. Rejects if there is no such chat. */
  read(chat: string, from?: Position): Promise<LogSlice>
  /** The share of its model's context window that a live chat fills, from 0 to 1; 0 if unknown. */
  fullness(chat: string): number
}
