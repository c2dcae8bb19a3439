/** DSH 0.2's service that moves a chat, and the signs that DSH's own worktree plugin is the one to move it. */
import { service, type Cordis } from '../../common/cordis.ts'
import { logOf, type Agent, type Session } from '../../common/host/agent.ts'

export interface Directories {
  get(session: Session): string
  set(agent: Agent, path: string): Promise<string>
  /** Runs before each prompt and command. It sends a chat whose folder is gone back to its project. */
  ensure: (agent: Agent, signal?: AbortSignal) => Promise<string>
}

/** The tools of DSH's worktree plugin that make a checkout, by their names in 0.2.2 and later. */
export const WORKTREE_TOOLS = ['create_worktree', 'enter_worktree']

export const directories = (ctx: Cordis): Directories => service(ctx, 'workingDirectory')

/** Whether the user ticked DSH's own worktree box. That is logged before the first turn, and fixed from then on. */
export function askedDshForWorktree(agent: Agent | undefined): boolean {
  let asked = false
  for (const { type, data } of logOf(agent)) {
    if (type === 'turn/start') break
    const { action } = type.includes('worktree') ? (data as { action?: string }) : {}
    if (action === 'request' || action === 'cancel') asked = action === 'request'
  }
  return asked
}
