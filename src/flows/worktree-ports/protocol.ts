/** What crosses the wire for a worktree's ports. */
import { feed } from '../../platform/api.ts'

export interface PortRange {
  first: number
  last: number
}

export const api = {
  /** By the worktree's path. */
  range: feed<PortRange | null>(),
}
