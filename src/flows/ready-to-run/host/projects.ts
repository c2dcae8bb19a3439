/** What the user has confirmed for each project. It is kept in our store, where no repository or agent can write. */
import { createHash } from 'node:crypto'
import { join, relative } from 'node:path'
import * as z from 'zod'
import type { Store } from '../../../platform/host/store.ts'
import type { Placed } from '../../../worktree/host/index.ts'
import { suggestFor } from './managers.ts'

const schema = z.object({
  project: z.string(),
  command: z.string(),
  /** What the lockfiles suggested at the time. */
  suggestion: z.string(),
  /** The name of its tabs, in the user's language. */
  name: z.string(),
})

export type Confirmed = z.infer<typeof schema>

export interface Standing {
  confirmed?: Confirmed
  suggestion: string
  asks: boolean
}

export interface Projects {
  standingOf(worktree: Placed): Standing
  confirm(worktree: Placed, choice: { command: string; name: string }): Promise<void>
}

/** The folder that the user opened, which may be a subfolder of the repository. */
const projectOf = ({ root, path, folder }: Placed): string => join(root, relative(path, folder))
const keyOf = (worktree: Placed): string => createHash('sha256').update(projectOf(worktree)).digest('hex')

/** `hasFiles` is false for a worktree that is not checked out yet: its project speaks for it. */
export async function loadProjects(store: Store, hasFiles: (worktree: Placed) => boolean): Promise<Projects> {
  const stored = store.collection({ name: 'set-up-commands', version: 1, schema })
  const known = await stored.all()
  const suggestionFor = (worktree: Placed): string =>
    suggestFor(hasFiles(worktree) ? worktree.folder : projectOf(worktree))
  return {
    standingOf(worktree) {
      const confirmed = known.get(keyOf(worktree))
      const suggestion = suggestionFor(worktree)
      // A command that the user wrote is theirs to change. One that they accepted follows the lockfiles.
      const follows = !confirmed || (confirmed.command !== '' && confirmed.command === confirmed.suggestion)
      return { confirmed, suggestion, asks: follows && suggestion !== '' && suggestion !== confirmed?.command }
    },
    async confirm(worktree, choice) {
      const confirmed = { ...choice, project: projectOf(worktree), suggestion: suggestionFor(worktree) }
      await stored.put(keyOf(worktree), confirmed)
      known.set(keyOf(worktree), confirmed)
    },
  }
}
