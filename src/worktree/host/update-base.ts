import type { Context } from './context.ts'
import { checkoutOf, fastForward, tipsOf, type Base } from './git/base.ts'
import { dirtyPaths } from './git/folder.ts'
import { isAncestor } from './git/repo.ts'
import type { Tree } from './trees.ts'
import { inTurn } from './turns.ts'

/** Fast-forwards the local base branch to the remote's, if nobody can be disturbed by that. */
export function updateBase(context: Context, tree: Tree, base: Base): Promise<void> {
  const { trees } = context
  const { repo } = tree.record
  return inTurn(`base ${repo.commonDir}`, async () => {
    const { local, remote } = await tipsOf(repo, base)
    if (!local || !remote || local === remote || !(await isAncestor(repo, local, remote))) return
    const checkout = await checkoutOf(repo, base.branch, (name) => trees.get(name) !== undefined)
    if (checkout) {
      if ((await dirtyPaths(checkout)).length > 0) return
      if ((await context.busyIn(checkout.path)).some((user) => user.by === 'chat')) return
    }
    await fastForward(repo, base.branch, remote, checkout)
    await trees.update(tree, { mainUpdated: true })
  })
}
