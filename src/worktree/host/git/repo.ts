/**
 * A project's repository, and the one way in which this feature runs git on it.
 *
 * An agent in a worktree can write that worktree's `.git` file and its folder under `.git/worktrees/`, with the
 * `commondir` and `config.worktree` in it. So git never gets either as its git directory: it always gets the
 * project's own, and is told which files and which index to use.
 */
import { realpath } from 'node:fs/promises'
import { resolve } from 'node:path'
import { Failure } from '../../../platform/failure.ts'
import { git, gitRecords, runGit, type GitOptions } from '../../../platform/host/git.ts'

export interface Repo {
  /** The top of the project's own checkout. */
  root: string
  gitDir: string
  commonDir: string
}

export type Extra = Omit<GitOptions, 'cwd' | 'repo'>

export function inRepo(repo: Repo, extra: Extra = {}): GitOptions {
  return { ...extra, cwd: repo.root, repo: { gitDir: repo.gitDir, workTree: repo.root } }
}

/** The repository that holds `folder`, which no confined agent may be able to write. Rejects with the reason if none. */
export async function locate(folder: string): Promise<Repo> {
  const args = ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--verify', '-q', 'HEAD']
  const { code, stdout, stderr } = await runGit(args, { cwd: folder, allow: [1, 128] })
  const [root, gitDir, common, ...rest] = stdout.toString().split('\n')
  if (rest.length > (code === 0 ? 2 : 1))
    throw new Failure(409, 'unreadable-repository', {
      en: `The path of the repository at ${folder} holds a line break. Rename it to use worktrees.`,
      zh: `${folder} 处仓库的路径含有换行符。请重命名后再使用工作树。`,
    })
  if (!root || !gitDir || !common) {
    if (code === 128 && !/not a git repository|must be run in a work tree/.test(stderr))
      throw new Failure(409, 'unreadable-repository', {
        en: `Git cannot read the repository at ${folder}. ${stderr.trim()}`,
        zh: `Git 无法读取 ${folder} 处的仓库。${stderr.trim()}`,
      })
    const cause = /not a git repository/.test(stderr) ? '' : ` ${stderr.trim()}`
    throw new Failure(409, 'not-a-repository', {
      en: `${folder} is not in a git repository.${cause}`,
      zh: `${folder} 不在 git 仓库中。${cause}`,
    })
  }
  const repo = { root: resolve(root), gitDir: resolve(gitDir), commonDir: await realpath(resolve(folder, common)) }
  if (code === 0 || (await git(['for-each-ref', '--count=1', 'refs/heads'], inRepo(repo)))) return repo
  throw new Failure(409, 'no-commit', {
    en: 'This repository has no commit yet. Make one to use worktrees.',
    zh: '此仓库还没有提交。请先提交一次再使用工作树。',
  })
}

export async function commitOf(repo: Repo, name: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '-q', '--end-of-options', `${name}^{commit}`]
  return (await git(args, inRepo(repo, { allow: [1] }))) || undefined
}

export function treeOf(repo: Repo, commit: string): Promise<string> {
  return git(['rev-parse', `${commit}^{tree}`], inRepo(repo))
}

export async function isAncestor(repo: Repo, older: string, newer: string): Promise<boolean> {
  if (older === newer) return true
  return (await runGit(['merge-base', '--is-ancestor', older, newer], inRepo(repo, { allow: [1] }))).code === 0
}

export async function mergeBase(repo: Repo, ...commits: string[]): Promise<string | undefined> {
  return (await git(['merge-base', ...commits], inRepo(repo, { allow: [1] }))) || undefined
}

export function configOf(repo: Repo, ...args: string[]): Promise<string> {
  return git(['config', ...args], inRepo(repo, { allow: [1] }))
}

/** A commit for our own bookkeeping. It needs no identity from the user and lands on no branch. */
export function privateCommit(repo: Repo, tree: string, parents: string[]): Promise<string> {
  const env = Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, 'dsh-devdesk'],
      [`GIT_${role}_EMAIL`, 'dsh-devdesk@localhost'],
    ]),
  )
  const args = ['commit-tree', '-m', 'Working state', ...parents.flatMap((parent) => ['-p', parent]), tree]
  return git(args, inRepo(repo, { env }))
}

/** A commit in the user's name, signed if they sign. */
export async function userCommit(repo: Repo, tree: string, parents: string[], message: string): Promise<string> {
  const sign = (await configOf(repo, '--type=bool', 'commit.gpgSign')) === 'true' ? ['-S'] : []
  const args = ['commit-tree', ...sign, ...parents.flatMap((parent) => ['-p', parent]), tree]
  return git(args, inRepo(repo, { input: `${message.trim()}\n` }))
}

/** The paths that differ between two trees or commits, each with git's letter: `A`, `D`, `M` or `T`. */
export async function changedPaths(repo: Repo, from: string, to: string): Promise<Map<string, string>> {
  const fields = await gitRecords(['diff-tree', '-r', '-z', '--name-status', from, to], inRepo(repo))
  const paths = new Map<string, string>()
  for (let at = 0; at < fields.length; at += 2) paths.set(fields[at + 1] ?? '', fields[at] ?? '')
  return paths
}
