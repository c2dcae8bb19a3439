/** Which commit a new worktree starts from, and moving the local base branch forward. */
import { readFile } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { Failure, messageOf, type Localized } from '../../../platform/failure.ts'
import { git } from '../../../platform/host/git.ts'
import { statOf } from '../disk.ts'
import { branchOf, mainFolder, type Folder } from './folder.ts'
import { clearWayTo } from './refs.ts'
import { commitOf, inRepo, isAncestor, type Repo } from './repo.ts'

export interface Base {
  /** `HEAD` when the project is on no branch and has none of the usual ones. */
  branch: string
  /** Where to fetch it from, and its name there. */
  upstream?: { remote: string; branch: string }
}

export interface Tip {
  sha: string
  note?: Localized
}

const QUIET_FETCH = [
  // An agent can write `objects/info/alternates`, and git would start itself in each repository named there.
  '-c',
  'core.alternateRefsCommand=true',
  'fetch',
  '--quiet',
  '--no-tags',
  '--no-prune',
  '--no-recurse-submodules',
  '--no-write-fetch-head',
  '--no-auto-gc',
]

const localRef = ({ branch }: Base): string => (branch === 'HEAD' ? branch : `refs/heads/${branch}`)
const remoteRef = ({ upstream }: Base): string | undefined =>
  upstream && `refs/remotes/${upstream.remote}/${upstream.branch}`

interface Ref {
  /** The ref that a symbolic one points to. */
  target: string
  /** Its upstream: the remote, and the ref there. */
  remote: string
  theirs: string
  sha: string
  checkedOut: boolean
}

export interface Refs {
  /** By full name. */
  rows: Map<string, Ref>
  remotes: string[]
}

export async function readRefs(repo: Repo): Promise<Refs> {
  const fields = ['refname', 'symref', 'upstream:remotename', 'upstream:remoteref', 'objectname', 'HEAD']
  const format = `--format=${fields.map((field) => `%(${field})`).join('%00')}`
  const [refs, remotes] = await Promise.all([
    git(['for-each-ref', format, 'refs/heads', 'refs/remotes'], inRepo(repo)),
    git(['remote'], inRepo(repo)),
  ])
  const rows = new Map<string, Ref>()
  for (const line of refs.split('\n')) {
    const [name, target = '', remote = '', theirs = '', sha = '', head] = line.split('\0')
    if (name) rows.set(name, { target, remote, theirs, sha, checkedOut: head === '*' })
  }
  return { rows, remotes: remotes.split('\n').filter(Boolean) }
}

/** The base's commit in `refs`, unless it is missing or the local and remote branches differ. */
export function plainTip({ rows }: Refs, base: Base): string | undefined {
  const tips = new Set([localRef(base), remoteRef(base) ?? ''].flatMap((ref) => rows.get(ref)?.sha ?? []))
  return tips.size === 1 ? [...tips][0] : undefined
}

export function chooseBase({ rows, remotes: names }: Refs, wanted: string): Base {
  const origin = names.includes('origin') ? 'origin' : names[0]
  const exists = (name: string): boolean => rows.has(`refs/heads/${name}`) || rows.has(`refs/remotes/${origin}/${name}`)
  const prefix = rows.has(`refs/heads/${wanted}`) ? undefined : names.find((name) => wanted.startsWith(`${name}/`))
  if (prefix) {
    const branch = wanted.slice(prefix.length + 1)
    return { branch, upstream: { remote: prefix, branch } }
  }
  const name =
    wanted ||
    ['main', 'master'].find(exists) ||
    rows.get(`refs/remotes/${origin}/HEAD`)?.target.slice(`refs/remotes/${origin}/`.length) ||
    [...rows].find(([, ref]) => ref.checkedOut)?.[0].slice('refs/heads/'.length)
  if (!name) return { branch: 'HEAD' }
  // Some people keep `main` as another name for `master`.
  const branch = /^refs\/heads\/(.+)/s.exec(rows.get(`refs/heads/${name}`)?.target ?? '')?.[1] ?? name
  const { remote, theirs } = rows.get(`refs/heads/${branch}`) ?? {}
  if (remote && theirs && names.includes(remote))
    return { branch, upstream: { remote, branch: theirs.replace('refs/heads/', '') } }
  return origin ? { branch, upstream: { remote: origin, branch } } : { branch }
}

/** Never rejects for a fault of the remote: it gives the sentence that tells the user. */
export async function fetchBase(
  repo: Repo,
  base: Base,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Localized | undefined> {
  if (!base.upstream) return undefined
  const { remote, branch } = base.upstream
  const args = [...QUIET_FETCH, '--refmap=', '--', remote, `+refs/heads/${branch}:${remoteRef(base)}`]
  const attempt = (): Promise<string> => git(args, inRepo(repo, { timeoutMs, signal }))
  try {
    // Another git that holds the ref, or is half-way through adding a worktree, fails a fetch for a moment.
    await attempt().catch((error: unknown) => {
      if (/cannot lock|bad object|commondir/.test(messageOf(error))) return attempt()
      throw error
    })
    return undefined
  } catch (error) {
    signal.throwIfAborted()
    if (messageOf(error).includes("couldn't find remote ref")) return undefined
    const { text } = Failure.from(error)
    const [en, zh] = [text.en, text.zh].map((cause) => cause.split('\n')[0])
    return {
      en: `Could not fetch ${remote}/${branch}, so this starts from its last known tip. ${en}`,
      zh: `无法获取 ${remote}/${branch}，因此从上次已知的位置开始。${zh}`,
    }
  }
}

export async function tipsOf(repo: Repo, base: Base): Promise<{ local?: string; remote?: string }> {
  const theirs = remoteRef(base)
  const [local, remote] = await Promise.all([commitOf(repo, localRef(base)), theirs && commitOf(repo, theirs)])
  return { local, remote }
}

/** Changes whenever either tip may have, and costs no process. Git replaces a ref's file each time that it moves it. */
export async function stampOf(repo: Repo, base: Base): Promise<string> {
  const shared = [localRef(base), remoteRef(base) ?? 'HEAD', 'packed-refs', 'reftable/tables.list']
  const files = [join(repo.gitDir, 'HEAD'), ...shared.map((name) => join(repo.commonDir, name))]
  return (await Promise.all(files.map(statOf))).map((stats) => `${stats?.ino} ${stats?.ctimeMs}`).join()
}

/** The remote tip, or the local branch if that is strictly ahead. */
export async function tipOf(repo: Repo, base: Base): Promise<Tip> {
  const { local, remote } = await tipsOf(repo, base)
  if (local && (!remote || (await isAncestor(repo, remote, local)))) return { sha: local }
  if (!remote)
    throw new Failure(409, 'no-base', {
      en: `The base branch "${base.branch}" does not exist. Change it in the Worktree settings.`,
      zh: `基础分支“${base.branch}”不存在。请在工作树设置中修改。`,
    })
  if (!local || (await isAncestor(repo, local, remote))) return { sha: remote }
  const name = `${base.upstream?.remote}/${base.upstream?.branch}`
  const note = {
    en: `Your ${base.branch} and ${name} have diverged. This starts from ${name}, without your unpushed commits.`,
    zh: `本地 ${base.branch} 与 ${name} 已分叉。此工作树从 ${name} 开始，不含未推送的提交。`,
  }
  return { sha: remote, note }
}

/**
 * The user's checkout that has `branch`, if any. Git's answer rests on pointers that an agent can rewrite, so the
 * checkout must prove to be none of ours. If it is one of ours, git itself refuses to move the branch.
 */
export async function checkoutOf(
  repo: Repo,
  branch: string,
  isOurs: (adminName: string) => boolean,
): Promise<Folder | undefined> {
  if ((await branchOf(mainFolder(repo))) === branch) return mainFolder(repo)
  const path = await git(['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`], inRepo(repo))
  if (!path) return undefined
  const dotGit = join(path, '.git')
  if (dotGit === repo.commonDir) {
    const folder = { repo, path, adminDir: dotGit }
    return (await branchOf(folder)) === branch ? folder : undefined
  }
  if (!(await statOf(dotGit))?.isFile()) return undefined
  const adminDir = resolve(path, (await readFile(dotGit, 'utf8')).replace(/^gitdir: /, '').trimEnd())
  if (dirname(adminDir) !== join(repo.commonDir, 'worktrees') || isOurs(basename(adminDir))) return undefined
  const pointsBack = resolve(adminDir, (await readFile(join(adminDir, 'gitdir'), 'utf8')).trimEnd()) === dotGit
  const folder = { repo, path, adminDir }
  return pointsBack && (await branchOf(folder)) === branch ? folder : undefined
}

/** Moves `branch`, and the files of its checkout, forward to `commit`. Git refuses anything that would lose work. */
export async function fastForward(repo: Repo, branch: string, commit: string, checkout?: Folder): Promise<void> {
  const ref = `refs/heads/${branch}`
  await clearWayTo(repo, ref)
  if (!checkout) {
    // Git would move the other ref, even under a checkout of it.
    const other = await git(['symbolic-ref', '-q', '--short', ref], inRepo(repo, { allow: [1] }))
    if (other)
      throw new Failure(409, 'symbolic-base', {
        en: `${branch} is only another name for ${other}, so it was not moved.`,
        zh: `${branch} 只是 ${other} 的别名，因此未移动。`,
      })
    await git([...QUIET_FETCH, '.', `${commit}:${ref}`], inRepo(repo))
    return
  }
  const config = ['-c', 'maintenance.auto=false', '-c', `branch.${branch}.mergeOptions=`]
  await git([...config, 'merge', '--quiet', '--ff-only', '--no-overwrite-ignore', '--no-autostash', commit], {
    cwd: checkout.path,
    repo: { gitDir: checkout.adminDir, workTree: checkout.path },
    env: checkout.env,
  })
}
