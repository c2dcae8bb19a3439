/** Bringing back a worktree that we removed, or whose folder someone else deleted. */
import { join } from 'node:path'
import { Failure, type Localized } from '../../platform/failure.ts'
import { git } from '../../platform/host/git.ts'
import type { Context } from './context.ts'
import { erase, mirror, namesIn, statOf } from './disk.ts'
import { furnish, settle } from './furnish.ts'
import { advance, fill, register } from './git/checkout.ts'
import { withoutFilters, withProjectLfs } from './git/filters.ts'
import { attach, headRef, mainFolder, stagedTree, unwatchedPaths, type Folder } from './git/folder.ts'
import { occupied } from './git/merge.ts'
import { updateRef } from './git/refs.ts'
import { changedPaths, commitOf, inRepo } from './git/repo.ts'
import { copyIncluded } from './include.ts'
import { holdsFiles } from './spare.ts'
import type { Tree, TreeRecord } from './trees.ts'

type Saved = NonNullable<TreeRecord['saved']>

export async function lastCommit({ record }: Tree): Promise<string> {
  return (await commitOf(record.repo, `refs/heads/${record.branch}`)) ?? record.baseSha
}

/** Puts the worktree, now at `commit`, on `branch`. Says why if it has to stay detached. */
async function returnTo(folder: Folder, branch: string, commit: string): Promise<Localized[]> {
  const { repo } = folder
  const ref = `refs/heads/${branch}`
  const [tip, elsewhere] = await Promise.all([
    commitOf(repo, ref),
    git(['for-each-ref', '--format=%(worktreepath)', ref], inRepo(repo)),
  ])
  const detached = (en: string, zh: string): Localized[] => [
    { en: `${en}, so this worktree is on no branch.`, zh: `${zh}，因此此工作树不在任何分支上。` },
  ]
  if (elsewhere) return detached(`${branch} is checked out in ${elsewhere}`, `${branch} 已在 ${elsewhere} 中检出`)
  if (!tip) await updateRef(repo, ref, commit, { from: '' })
  try {
    if (tip && tip !== commit) {
      const [ignored] = await occupied(folder.path, await changedPaths(repo, commit, tip))
      if (ignored) throw new Error(`${ignored} is in the way.`)
      await advance(folder, commit, tip)
    }
  } catch {
    return detached(`${branch} has moved on in files that were saved`, `${branch} 的新提交改动了已保存的文件`)
  }
  await attach(folder, branch)
  return []
}

async function fromSaved(context: Context, tree: Tree, folder: Folder, saved: Saved): Promise<void> {
  const { record } = tree
  const hadFiles = await holdsFiles(folder.path)
  const tip = saved.onBranch && !saved.dirty && (await commitOf(record.repo, `refs/heads/${saved.onBranch}`))
  const commit = tip || saved.head
  await context.trees.step(tree, 'restore', async (work) => {
    await register(folder, commit)
    const fileNotes = await fill(folder, commit, work, async (staged) => {
      const notes = await furnish(context, tree, staged, { commit, trusted: false, signal: work.signal, included: [] })
      // A path that the saved files lack was a deletion, unless they are gone altogether.
      if (await statOf(join(saved.folder, 'files'))) await mirror(join(saved.folder, 'files'), staged.path, saved.paths)
      else if (saved.paths.length > 0)
        notes.push({
          en: `The files that were saved in ${saved.folder} are gone, so only what git had was restored.`,
          zh: `保存在 ${saved.folder} 的文件已不存在，因此只恢复了 git 中的内容。`,
        })
      await mirror(join(saved.folder, 'git'), folder.adminDir, await namesIn(join(saved.folder, 'git')))
      // Last, since the rule that ignores one may be among the saved files.
      return [...notes, ...(await copyIncluded(mainFolder(record.repo), staged.path, 0))]
    })
    if (saved.onBranch) fileNotes.push(...(await returnTo(folder, saved.onBranch, commit)))
    if (hadFiles && saved.paths.length > 0)
      fileNotes.push({
        en: `Files that were already in the folder were left as they are. The saved ones are in ${saved.folder}.`,
        zh: `文件夹中已有的文件保持不变。保存的文件位于 ${saved.folder}。`,
      })
    // Work that git cannot see is told by its time, so the next removal must take what came back for new.
    const unwatched = new Set(Object.values(await unwatchedPaths(folder)).flat())
    const filledAt = hadFiles || saved.paths.some((path) => unwatched.has(path)) ? 0 : Date.now()
    await context.trees.update(tree, { state: 'claimed', saved: undefined, fileNotes, filledAt })
  })
  if (!hadFiles) await erase(saved.folder)
  await git(['update-ref', '-d', `refs/devdesk/saved/${record.branch}`], inRepo(record.repo))
}

/** Git may still know what was checked out and staged. Files that are left in the folder are kept. */
async function fromGit(context: Context, tree: Tree, folder: Folder): Promise<void> {
  const { record } = tree
  const hadFiles = await holdsFiles(folder.path)
  await context.trees.step(tree, 'restore', async (work) => {
    const head = await commitOf(record.repo, headRef(folder))
    const commit = head ?? (await lastCommit(tree))
    const fileNotes: Localized[] = []
    if (!head) {
      await register(folder, commit)
      fileNotes.push(...(await returnTo(folder, record.branch, commit)))
    }
    const files = (await stagedTree(folder)) ?? commit
    const notes = await fill(folder, files, work, (staged) =>
      furnish(context, tree, staged, { commit, trusted: false, signal: work.signal }),
    )
    fileNotes.push(...notes, {
      en: 'The folder had been deleted. It was restored from git, which did not have its unstaged changes.',
      zh: '文件夹曾被删除，现已从 git 恢复；未暂存的更改不在其中。',
    })
    await context.trees.update(tree, { fileNotes, filledAt: hadFiles ? record.filledAt : Date.now() })
  })
}

export async function restore(context: Context, tree: Tree): Promise<void> {
  const { repo, saved, state } = tree.record
  if (!(await statOf(repo.commonDir)))
    throw new Failure(409, 'no-repository', {
      en: `The repository at ${repo.root} is gone. Put it back there, then try again.`,
      zh: `${repo.root} 处的仓库已不存在。请将其放回原处后重试。`,
    })
  await withProjectLfs(tree.folder, async (folder) => {
    if (state === 'removed' && saved) return fromSaved(context, tree, folder, saved)
    // The agent itself may have deleted the folder.
    return fromGit(context, tree, await withoutFilters(folder))
  })
  // A saved index has the times of files that are gone, so git would read every file at every `status`.
  await settle(context, tree.folder)
}
