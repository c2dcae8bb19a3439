/** Moving refs. An agent can write the branches and their logs, and git follows a link among them out of the folder. */
import { join } from 'node:path'
import { git } from '../../../platform/host/git.ts'
import { clearLink } from '../disk.ts'
import { inRepo, type Repo } from './repo.ts'

/** Call it before git writes a branch, or a worktree's `HEAD`, in any way. */
export async function clearWayTo({ commonDir }: Repo, ref: string): Promise<void> {
  const branch = /^refs\/heads\/(.+)/s.exec(ref)?.[1]
  const worktree = /^worktrees\/([^/]+)\/HEAD$/.exec(ref)?.[1]
  if (worktree) await clearLink(join(commonDir, 'worktrees', worktree), 'logs/HEAD')
  if (branch) await Promise.all(['refs/heads', 'logs/refs/heads'].map((top) => clearLink(join(commonDir, top), branch)))
}

/** Sets `ref` itself, never one that it points to. With `from`, only if it is there now; empty means absent. */
export async function updateRef(
  repo: Repo,
  ref: string,
  to: string,
  how: { from?: string; why?: string } = {},
): Promise<void> {
  await clearWayTo(repo, ref)
  const [from, why] = [how.from === undefined ? [] : [how.from], how.why ? ['-m', how.why] : []]
  await git(['update-ref', '--no-deref', ...why, ref, to, ...from], inRepo(repo))
}
