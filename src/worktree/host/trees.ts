/** The worktrees that we know of: their stored records, and what is happening to each right now. */
import { join, relative } from 'node:path'
import * as z from 'zod'
import { Failure } from '../../platform/failure.ts'
import { isInside } from '../../platform/host/safe-write.ts'
import type { Store } from '../../platform/host/store.ts'
import type { Progress, Worktree } from '../protocol.ts'
import type { Refs } from './git/base.ts'
import type { Work } from './git/checkout.ts'
import type { Folder } from './git/folder.ts'
import { NAME } from './names.ts'
import { inTurn } from './turns.ts'

const schema = z.object({
  branch: z.string().regex(NAME),
  /**
   * - `reserved`: a blank chat's empty folder.
   * - `moving`: files that nobody has touched are arriving or leaving. After a crash they are simply deleted.
   * - `spare`: a detached checkout that waits for the first message.
   */
  state: z.enum(['reserved', 'moving', 'spare', 'claimed', 'removed']),
  repo: z.object({ root: z.string(), gitDir: z.string(), commonDir: z.string() }),
  path: z.string(),
  /** Where its chat works, relative to `path`. */
  subfolder: z.string(),
  sessionId: z.string().nullable(),
  createdAt: z.number(),
  baseBranch: z.string(),
  baseSha: z.string(),
  mainUpdated: z.boolean(),
  baseNotes: z.array(z.object({ en: z.string(), zh: z.string() })),
  fileNotes: z.array(z.object({ en: z.string(), zh: z.string() })),
  /** When we last wrote files there. Anything newer is someone's work. */
  filledAt: z.number(),
  /** For a copy of another folder, the commit that holds what was copied. */
  start: z.string().optional(),
  /** For a copy, its state when its changes were last applied to another folder. */
  applied: z.object({ to: z.string(), commit: z.string() }).optional(),
  /** The state that the project last got from it or gave to it, and the commit that this builds on. */
  shared: z.object({ tree: z.string(), on: z.string() }).optional(),
  copiedIn: z.boolean().optional(),
  saved: z
    .object({
      folder: z.string(),
      head: z.string(),
      /** The branch that was checked out. */
      onBranch: z.string().optional(),
      paths: z.array(z.string()),
      dirty: z.boolean(),
      /** Whether merely opening its chat brings it back. */
      reopen: z.boolean(),
    })
    .optional(),
})

export type TreeRecord = z.infer<typeof schema>

export interface Tree {
  record: TreeRecord
  readonly folder: Folder
  progress?: Progress
  /** The repository's refs when its name was chosen, which its first preparation takes instead of reading them again. */
  refs?: Refs
  /** Stays until the user tries again, so that a chat does not loop on it. */
  problem?: Failure
  /** Aborts the step in `progress`. */
  cancel?: () => void
}

export interface Trees {
  all(): Tree[]
  get(branch: string): Tree | undefined
  /** The worktree that holds `path`. */
  at(path: string | undefined): Tree | undefined
  /** The same place in the project's own checkout. */
  projectOf: (path: string) => string | undefined
  add(record: TreeRecord): Promise<Tree>
  /** The change is visible at once, and stored when this resolves. */
  update(tree: Tree, change: Partial<TreeRecord>): Promise<void>
  forget(tree: Tree): Promise<void>
  changed(tree: Tree): void
  /** Runs `job` when no other job is changing this worktree. */
  lock<T>(tree: Tree, job: () => Promise<T>): Promise<T>
  /** Shows `job` as a step that the user can cancel. */
  step<T>(tree: Tree, step: Progress['step'], job: (work: Required<Work>) => Promise<T>): Promise<T>
}

export const isUnclaimed = ({ record }: Tree): boolean => record.state !== 'claimed' && record.state !== 'removed'
export const workFolder = ({ record }: Tree): string => join(record.path, record.subfolder)
export const cancelled = (): Failure => new Failure(409, 'cancelled', { en: 'It was cancelled.', zh: '已取消。' })

export function describe({ record }: Tree): Worktree {
  const { branch, path, baseBranch, baseSha, mainUpdated, sessionId } = record
  const note = [...record.baseNotes, ...record.fileNotes].map(({ en }) => en).join('\n') || null
  const createdAt = new Date(record.createdAt).toISOString()
  return { branch, path, root: record.repo.root, baseBranch, baseSha, mainUpdated, note, sessionId, createdAt }
}

export async function loadTrees(store: Store, closing: AbortSignal, changed: (tree: Tree) => void): Promise<Trees> {
  const records = store.collection({ name: 'worktrees', version: 1, schema })
  const treeOf = (record: TreeRecord): Tree => {
    const { repo, path, branch } = record
    return { record, folder: { repo, path, adminDir: join(repo.commonDir, 'worktrees', branch) } }
  }
  const trees = new Map([...(await records.all()).values()].map((record) => [record.branch, treeOf(record)]))
  // Every worktree's folder is named after its branch, so a lookup costs the depth of the path.
  const at = (path = ''): Tree | undefined =>
    path
      .split(/[\\/]/)
      .map((segment) => trees.get(segment))
      .findLast((tree) => tree && isInside(tree.record.path, path))

  return {
    at,
    changed,
    all: () => [...trees.values()].sort((a, b) => b.record.createdAt - a.record.createdAt),
    get: (branch) => trees.get(branch),
    projectOf(path) {
      const record = at(path)?.record
      return record && join(record.repo.root, relative(record.path, path))
    },
    async add(record) {
      const tree = treeOf(record)
      trees.set(record.branch, tree)
      await records.put(record.branch, record).catch((error: unknown) => {
        trees.delete(record.branch)
        throw error
      })
      return tree
    },
    update(tree, change) {
      tree.record = { ...tree.record, ...change }
      changed(tree)
      return records.put(tree.record.branch, tree.record)
    },
    async forget(tree) {
      await records.delete(tree.record.branch)
      trees.delete(tree.record.branch)
      changed(tree)
    },
    lock: (tree, job) => inTurn(`tree ${tree.record.path}`, job),
    async step(tree, step, job) {
      const stop = new AbortController()
      const show = (progress?: Progress): void => {
        tree.progress = progress
        changed(tree)
      }
      tree.cancel = () => stop.abort(cancelled())
      show({ step })
      try {
        return await job({
          signal: AbortSignal.any([stop.signal, closing]),
          onPercent: (percent) => show({ step, percent }),
        })
      } finally {
        tree.cancel = undefined
        show()
      }
    },
  }
}
