/**
 * Finds the index and objects that belong to a folder. Git is not asked: it would follow pointers that an agent
 * can write. A linked worktree's `.git` file is read once, before the first tool runs there, and then remembered.
 */
import { createHash } from 'node:crypto'
import { lstat, realpath } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import * as z from 'zod'
import { isInside } from '../../platform/host/safe-write.ts'
import type { Collection, Format } from '../../platform/host/store.ts'
import { withRegular } from './inspect.ts'

export interface Repository {
  top: string
  /** Without them, it counts as having no files committed. */
  dirs?: { git: string; common: string }
}

export const PINS: Format<string> = { name: 'files-git-dirs', version: 1, schema: z.string() }

export function keyOf(path: string): string {
  return createHash('sha256').update(path).digest('hex').slice(0, 24)
}

/** Empty if it cannot be read. */
export function readSmall(path: string): Promise<string> {
  return withRegular(path, async (handle, { size }) => (size > 2 ** 20 ? '' : handle.readFile('utf8'))).catch(() => '')
}

const entryAt = (path: string) => lstat(path).catch(() => undefined)

async function gitDirAt(top: string): Promise<string> {
  return resolve(top, /^gitdir: ([^\r\n]+)/.exec(await readSmall(join(top, '.git')))?.[1] ?? '.git')
}

/** `writable` is for the chat's own folder, where even a `.git` file that appears later is not followed. */
async function pinnedGitDir(top: string, writable: boolean, pins: Collection<string>): Promise<string | undefined> {
  const own = join(top, '.git')
  const pinned = await pins.get(keyOf(top))
  if (pinned !== undefined && (await entryAt(pinned))) return pinned
  if (pinned === own) return undefined
  const entry = await entryAt(own)
  const gitDir = await gitDirAt(top)
  if (entry || writable) await pins.put(keyOf(top), gitDir)
  return entry && gitDir
}

/** Undefined outside git, and where the work tree is a home folder or holds one. */
export async function findRepository(folder: string, pins: Collection<string>): Promise<Repository | undefined> {
  const home = await realpath(homedir()).catch(() => homedir())
  for (let top = folder; !isInside(top, home) && top !== dirname(top); top = dirname(top)) {
    const gitDir = await pinnedGitDir(top, top === folder, pins)
    if (gitDir === undefined) continue
    const linked = basename(dirname(gitDir)) === 'worktrees' && gitDir !== join(top, '.git')
    return { top, dirs: { git: gitDir, common: linked ? dirname(dirname(gitDir)) : gitDir } }
  }
  return undefined
}

/** A repository inside `outer`'s work tree. A pointer counts only if it leads into `outer`, as a submodule's does. */
export async function nestedRepository(top: string, outer: Repository): Promise<Repository | undefined> {
  const own = join(top, '.git')
  if ((await realpath(own).catch(() => undefined)) !== own) return undefined
  const gitDir = await gitDirAt(top)
  const inside = (folder?: string): boolean => folder !== undefined && isInside(join(folder, 'modules'), gitDir)
  return gitDir === own || inside(outer.dirs?.git) || inside(outer.dirs?.common)
    ? { top, dirs: { git: gitDir, common: gitDir } }
    : undefined
}
