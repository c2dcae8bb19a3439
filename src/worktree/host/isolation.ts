/** What keeps an agent in its worktree: what it is told, what it may write in `.git`, and what it may not write. */
import { existsSync, realpathSync } from 'node:fs'
import { basename, dirname, join, relative, sep } from 'node:path'
import { isInside } from '../../platform/host/safe-write.ts'
import type { Trees } from './trees.ts'

/** Besides the worktree's own `HEAD` and index. Hooks, config and other worktrees are not among them. */
const COMMIT_NEEDS = ['objects', 'refs/heads', 'logs/refs/heads', 'reftable', 'lfs']

export function promptFor(trees: Trees, folder: string | undefined): string | undefined {
  const record = trees.at(folder)?.record
  if (!record) return undefined
  return (
    `You work in a git worktree of your own: ${record.path}, on branch ${record.branch}. ` +
    'Edit and commit only here, never in the main checkout. ' +
    'Ignored files such as installed dependencies and build output were not copied: install them here if needed.'
  )
}

export function grantsFor(trees: Trees, folder: string): string[] {
  const tree = trees.at(folder)
  if (!tree) return []
  const shared = COMMIT_NEEDS.map((part) => join(tree.record.repo.commonDir, part))
  return [tree.folder.adminDir, ...shared].filter((path) => existsSync(path))
}

function realPathOf(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path))
  }
}

export function refusalFor(trees: Trees, folder: string, path: string): string | undefined {
  const own = trees.at(folder)?.record
  if (!own) return undefined
  const real = realPathOf(path)
  const other = trees.at(real)?.record
  if (other === own) return undefined
  const top = other?.repo.commonDir === own.repo.commonDir ? other.path : own.repo.root
  if (!isInside(top, real)) return undefined
  const where = top === own.repo.root ? 'the main checkout' : "another chat's worktree"
  if (isInside(own.repo.commonDir, real)) return `${path} is in the main checkout's git folder. Do not change it.`
  return `${path} is in ${where}, which this chat must not change. Use ${join(own.path, relative(top, real))} instead.`
}

export function hintFor(trees: Trees, folder: string, text: string): string | undefined {
  const own = trees.at(folder)?.record
  if (!own) return undefined
  // Git's own denials, such as that of a stash, are not about a wrong path.
  const rest = text.replaceAll(own.path, '').replaceAll(own.repo.commonDir + sep, '')
  const mentions = rest.split(own.repo.root).slice(1)
  if (!mentions.some((after) => !/^[\w.-]/.test(after))) return undefined
  return `${own.repo.root} is the main checkout, which this chat must not change. Use the same path under ${own.path}.`
}
