/**
 * Finds the index and objects that belong to a folder. Git is not asked: it would follow pointers that an agent
 * can write. A linked worktree's `.git` file is read once, before the first tool runs there, and then remembered.
 */
import { createHash } from 'node:crypto'
import { lstat, realpath } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { z } from 'zod'
import { isInside } from '../../platform/host/safe-write.ts'
import type { Collection, Format } from '../../platform/host/store.ts'
import { withRegular } from './inspect.ts'

export interface Repository {
  top: string
  gitDir: string
  commonDir: string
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

/** `writable` is for the chat's own folder, where even a `.git` file that appears later is not followed. */
async function pinnedGitDir(top: string, writable: boolean, pins: Collection<string>): Promise<string | undefined> {
  const own = join(top, '.git')
  const pinned = await pins.get(keyOf(top))
  if (pinned !== undefined && (await entryAt(pinned))) return pinned
  if (pinned === own) return undefined
  const entry = await entryAt(own)
  const gitDir = resolve(top, /^gitdir: (.+?)\r?$/m.exec(await readSmall(own))?.[1] ?? own)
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
    return { top, gitDir, commonDir: linked ? dirname(dirname(gitDir)) : gitDir }
  }
  return undefined
}
