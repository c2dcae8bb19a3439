/** What crosses the wire for the links in a terminal. */
import * as z from 'zod'
import { call } from '../../platform/api.ts'

export interface PathLink {
  /** Offsets in the text; `end` is after the last character. */
  start: number
  end: number
  /** Absolute. */
  path: string
  line: number
  column?: number
}

export const api = {
  /** The places that one line of output names, in files that exist. */
  links: call(z.object({ chat: z.string().max(200), cwd: z.string().max(4096), text: z.string().max(50_000) })).returns<
    PathLink[]
  >(),
}
