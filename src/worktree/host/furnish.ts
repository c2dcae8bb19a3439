/** What a checkout needs besides its tracked files: included files, submodules, LFS content and a settled index. */
import { mkdir } from 'node:fs/promises'
import type { Localized } from '../../platform/failure.ts'
import { pathInside } from '../../platform/host/safe-write.ts'
import type { Context } from './context.ts'
import { lfsNote, settleIndex } from './git/checkout.ts'
import { mainFolder, type Folder } from './git/folder.ts'
import { fillSubmodules } from './git/submodules.ts'
import { copyIncluded } from './include.ts'
import type { Tree } from './trees.ts'

interface Furnishing {
  commit: string
  /** Whether the commit is the user's, and not an agent's. */
  trusted: boolean
  signal: AbortSignal
  /** Where the included files come from: the project's own checkout unless given. */
  source?: Folder
  /** Their paths, if they have been listed already. */
  included?: string[]
}

/** Gives a sentence for everything that is missing. */
export async function furnish(context: Context, tree: Tree, folder: Folder, how: Furnishing): Promise<Localized[]> {
  const { commit, trusted, signal, source = mainFolder(folder.repo) } = how
  const timeoutMs = context.settings().fetchTimeoutMs
  const [submodules, lfs, included] = await Promise.all([
    fillSubmodules(folder.repo, commit, folder.path, { signal, timeoutMs, trusted }),
    lfsNote(folder),
    copyIncluded(source, folder.path, 0, how.included),
  ])
  if (tree.record.subfolder) await mkdir(await pathInside(folder.path, tree.record.subfolder), { recursive: true })
  return [...submodules, ...(lfs ? [lfs] : []), ...included]
}

/** Only the user's own filters can tell that their files are unchanged, so with `filtered` the chat has to wait. */
export async function settle(context: Context, folder: Folder, filtered = false): Promise<void> {
  const settled = settleIndex(folder, context.closing, filtered)
  context.background(settled)
  if (filtered) await Promise.allSettled([settled])
}
