/** Comparing and combining working states, which are git trees here, and writing the result to a folder. */
import { join } from 'node:path'
import { Failure, messageOf } from '../../../platform/failure.ts'
import { inBatches } from '../../../platform/host/batches.ts'
import { git, gitRecords, runGit } from '../../../platform/host/git.ts'
import type { Diff, Outcome, Patch } from '../../protocol.ts'
import { blockingParent, entryAt, mirror, statOf, walk, withScratch } from '../disk.ts'
import { withProjectLfs } from './filters.ts'
import { REFRESH, scratchParent, stageAll, withIndex, type Folder } from './folder.ts'
import { changedPaths, inRepo, privateCommit, type Repo } from './repo.ts'

const MAX_PATCH_CHARS = 4 * 1024 * 1024
const MAX_PATCH_BYTES = 64 * 1024 * 1024

export interface Merged {
  tree: string
  conflicts: string[]
}

export async function diff(repo: Repo, from: string, to: string): Promise<Diff> {
  const [letters, counts] = await Promise.all([
    changedPaths(repo, from, to),
    gitRecords(['diff-tree', '-r', '-z', '--numstat', from, to], inRepo(repo)),
  ])
  const files = counts.map((row): Diff['files'][number] => {
    const [, added = '', deleted = '', path = ''] = /^(\S+)\t(\S+)\t(.*)$/s.exec(row) ?? []
    const letter = letters.get(path)
    const status = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified'
    return { path, status, lines: added === '-' ? undefined : { added: Number(added), deleted: Number(deleted) } }
  })
  return { from, to, files }
}

/** One file's patch. One that is too long ends after a whole hunk. */
export async function patch(repo: Repo, from: string, to: string, path: string): Promise<Patch> {
  const args = ['--literal-pathspecs', 'diff-tree', '-r', '-p', from, to, '--', path]
  const whole = await git(args, inRepo(repo, { maxBytes: MAX_PATCH_BYTES }))
  const cut = whole.length > MAX_PATCH_CHARS ? whole.lastIndexOf('\n@@', MAX_PATCH_CHARS) : whole.length
  return { text: `${whole.slice(0, cut)}\n`, truncated: cut < whole.length }
}

/** Merges two commits without touching any file or ref. */
export async function mergeCommits(repo: Repo, ours: string, theirs: string): Promise<Merged> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', ours, theirs]
  const { code, stdout, stderr } = await runGit(args, inRepo(repo, { allow: [1, 129] }))
  if (code === 129)
    throw new Failure(424, 'git-too-old', { en: 'This needs git 2.38 or later.', zh: '需要 git 2.38 或更高版本。' })
  const [tree = '', ...fields] = stdout.toString().split('\0')
  if (code === 0) return { tree, conflicts: [] }
  const end = fields.indexOf('')
  const conflicts = new Set(end > 0 ? fields.slice(0, end) : pathsInNotices(fields.slice(1)))
  if (conflicts.size > 0) return { tree, conflicts: [...conflicts] }
  throw new Failure(409, 'git-failed', { en: `git cannot merge these: ${stderr}`, zh: `git 无法合并：${stderr}` })
}

/** Some conflicts, such as a new file in a folder that was split up, are in no file. Only git's notices name them. */
function* pathsInNotices(fields: string[]): Generator<string> {
  // A notice is a count, that many paths, a kind and a sentence.
  for (let at = 0, count; (count = Number(fields[at])) > 0; at += count + 3)
    if (fields[at + count + 1]?.startsWith('CONFLICT')) yield* fields.slice(at + 1, at + count + 1)
}

/** `ours` with the changes from `base` to `theirs`. All three are trees. */
export async function mergeTrees(repo: Repo, base: string, ours: string, theirs: string): Promise<Merged> {
  if (base === ours || ours === theirs) return { tree: theirs, conflicts: [] }
  if (base === theirs) return { tree: ours, conflicts: [] }
  const parent = await privateCommit(repo, base, [])
  const [left, right] = await Promise.all([privateCommit(repo, ours, [parent]), privateCommit(repo, theirs, [parent])])
  return mergeCommits(repo, left, right)
}

/** Files that git does not track, ignored ones above all, which the added paths would replace. */
export async function occupied(folder: string, changes: Map<string, string>): Promise<string[]> {
  const found = new Set<string>()
  const stays = (path: string): boolean => changes.get(path) !== 'D'
  await inBatches(changes, async ([path, letter]) => {
    if (letter !== 'A') return
    const parent = await blockingParent(folder, path)
    if (parent && stays(parent)) found.add(parent)
    if (parent) return
    for await (const [entry, stats] of walk(join(folder, path))) {
      const inner = path + entry.slice(join(folder, path).length).replaceAll('\\', '/')
      if (!stats.isDirectory() && stays(inner)) found.add(inner)
    }
  })
  return [...found].sort()
}

/**
 * `state`, a snapshot of `folder`, with the files of `base` that it lacks though they are still on disk, such as those
 * that are ignored by now. They were not deleted, so they stay as they are in `base`.
 */
export async function withUnseen(folder: Folder, base: string, state: string): Promise<string> {
  const fields = await gitRecords(['diff-tree', '-r', '-z', '--diff-filter=AD', base, state], inRepo(folder.repo))
  const rows = fields.flatMap((field, at) => (at % 2 ? [] : { info: field.slice(1).split(' '), path: fields[at + 1]! }))
  // Where case is ignored, a file that was renamed in case alone is also found under its old name.
  const added = new Set(rows.filter(({ info }) => info[4] === 'A').map(({ path }) => path.toLowerCase()))
  const entries = await inBatches(rows, async ({ info: [mode, , id], path }) => {
    if (added.has(path.toLowerCase())) return ''
    const stats = await entryAt(folder.path, path)
    return stats && !stats.isDirectory() ? `${mode} ${id}\t${path}\0` : ''
  })
  const input = entries.join('')
  if (!input) return state
  return withIndex(folder, async (index) => {
    await git(['read-tree', state], index.options())
    await git(['update-index', '-z', '--index-info'], index.options({ input }))
    return git(['write-tree'], index.options())
  })
}

export interface Applying {
  /** Gives the tree from which the changes count, knowing the folder's present one. */
  base: (present: string) => Promise<string>
  theirs: string
  /** The folder that `theirs` is a snapshot of. No file that it still has is deleted. */
  source?: Folder
  /** Paths that must not change unless they still are as in the base. */
  guarded?: string[]
  /** Paths that must not change at all. */
  frozen?: string[]
  preview?: boolean
}

/** Writes changes to a folder as uncommitted edits: all of them, or none. Its index and `HEAD` stay as they are. */
export function applyTo(folder: Folder, how: Applying): Promise<Outcome> {
  return withProjectLfs(folder, (guarded) => apply(guarded, how))
}

function apply(
  folder: Folder,
  { base, theirs, source, guarded = [], frozen = [], preview }: Applying,
): Promise<Outcome> {
  const { repo } = folder
  return withIndex(folder, async (index) => {
    const ours = await stageAll(folder, index)
    const from = await base(ours)
    const wanted = source ? await withUnseen(source, from, theirs) : theirs
    const { tree, conflicts } = await mergeTrees(repo, from, ours, wanted)
    const [changes, diverged] = await Promise.all([changedPaths(repo, ours, tree), changedPaths(repo, from, ours)])
    const files = [...changes.keys()]
    const conflicted = new Set(conflicts)
    const edited = [...guarded.filter((path) => diverged.has(path)), ...frozen].filter(
      (path) => changes.has(path) && !conflicted.has(path),
    )
    const inTheWay = [...new Set([...edited, ...(await occupied(folder.path, changes))])].sort()
    if (preview || conflicts.length + inTheWay.length > 0) return { done: false, files, conflicts, inTheWay }

    await withScratch(scratchParent(repo), async (backup) => {
      const options = index.options()
      await git(REFRESH, options)
      // Git checks every file before it writes one, so after a dry run only a failing disk can stop it half-way.
      await git(['read-tree', '-n', '-m', '-u', '--no-recurse-submodules', ours, tree], options)
      const found = await inBatches(files, (path) => statOf(join(folder.path, path)))
      const kept = files.filter((path, at) => changes.get(path) === 'A' || !found[at]?.isDirectory())
      await mirror(folder.path, backup, kept)
      try {
        const { stderr } = await runGit(['read-tree', '-m', '-u', '--no-recurse-submodules', ours, tree], options)
        // Git only warns about a file that it cannot delete.
        if (/unable to unlink/.test(stderr)) throw new Error(stderr.trim())
      } catch (error) {
        for (const path of kept.toReversed()) await mirror(backup, folder.path, [path]).catch(() => {})
        const cause = messageOf(error)
        throw new Failure(409, 'apply-failed', { en: `Nothing was applied: ${cause}`, zh: `未应用任何更改：${cause}` })
      }
    })
    return { done: true, files, conflicts, inTheWay }
  })
}
