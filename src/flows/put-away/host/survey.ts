/** Works out what a desk consists of: its chats, and the worktrees that nobody else needs. */
import { isListed, type Desk } from '../../../platform/host/desks.ts'
import type { Placed, Worktrees } from '../../../worktree/host/index.ts'
import { noWorktree } from '../../../worktree/host/worktrees.ts'
import type { Plan, Target } from '../protocol.ts'

export interface Survey {
  owner?: string
  /** The owner with its side chats and subagents. A fork has a desk of its own. */
  chats: Desk[]
  /** The desk's own worktree and those of its attempts. */
  freed: Placed[]
  kept: Plan['kept']
}

export function survey(
  { branch, chat }: Target,
  desks: Desk[],
  worktrees: Pick<Worktrees, 'at' | 'list'>,
  isAway: (chat: string) => boolean,
): Survey {
  const own = worktrees.list().find((each) => each.branch === branch)
  if (!own) throw noWorktree(branch)
  const branchOf = ({ folder }: Desk): string | undefined => folder && worktrees.at(folder)?.branch
  const there = desks.filter((desk) => branchOf(desk) === branch)
  const owner =
    there.find((desk) => desk.chat === (chat ?? own.sessionId)) ??
    there.find(isListed) ??
    there.find(({ kind }) => kind === 'side')

  const helpers = Map.groupBy(
    desks.filter((desk) => !isListed(desk)),
    ({ parent }) => parent,
  )
  const withHelpers = (desk: Desk): Desk[] => [desk, ...(helpers.get(desk.chat) ?? []).flatMap(withHelpers)]
  const chats = owner ? withHelpers(owner) : []
  const branches = new Set([branch, ...chats.map(branchOf)])
  const others = desks.filter((desk) => isListed(desk) && desk !== owner && !isAway(desk.chat))

  const result: Survey = { owner: owner?.chat, chats, freed: [], kept: [] }
  for (const tree of worktrees.list()) {
    if (tree.removed || !branches.has(tree.branch)) continue
    const users = others.filter((desk) => branchOf(desk) === tree.branch).map((desk) => desk.chat)
    if (users.length > 0) result.kept.push({ branch: tree.branch, chats: users })
    else result.freed.push(tree)
  }
  return result
}
