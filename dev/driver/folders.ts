/** Scratch folders and git repositories for tests, benchmarks and the sample project. */
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { CACHE } from '../paths.js'

export type Files = Record<string, string | Uint8Array>

export const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: 'dsh-devdesk',
  GIT_AUTHOR_EMAIL: 'dsh-devdesk@localhost',
  GIT_COMMITTER_NAME: 'dsh-devdesk',
  GIT_COMMITTER_EMAIL: 'dsh-devdesk@localhost',
}

/** A new folder outside both the checkout and the system's temp folder. The caller removes it. */
export function scratchFolder(name: string): string {
  const parent = join(CACHE, 'scratch')
  mkdirSync(parent, { recursive: true })
  return realpathSync(mkdtempSync(join(parent, `${name}-`)))
}

export function writeFiles(folder: string, files: Files): void {
  mkdirSync(folder, { recursive: true })
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
}

export function git(cwd: string, ...args: string[]): string {
  const env = { ...process.env, ...GIT_IDENTITY }
  return execFileSync('git', ['-c', 'commit.gpgSign=false', ...args], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 28,
  }).trimEnd()
}

/** Makes `folder` a repository with these files in one commit on `main`. */
export function makeRepo(folder: string, files: Files = { 'README.md': '# Sample\n' }): string {
  writeFiles(folder, files)
  git(folder, 'init', '-q', '-b', 'main')
  git(folder, 'add', '-A')
  git(folder, 'commit', '-q', '-m', 'Start')
  return folder
}
