/**
 * A worktree's submodules. Each is a clone with its `.git` inside it, made from the project's own copy where that has
 * the commit. `git submodule update` would need the network, write to the repository's config, and keep the clones
 * where a sandboxed commit cannot reach them.
 */
import { join } from 'node:path'
import { messageOf, type Localized } from '../../../platform/failure.ts'
import { git, gitSettings } from '../../../platform/host/git.ts'
import { isInside, pathInside } from '../../../platform/host/safe-write.ts'
import { erase, moveInto, namesIn, statOf, withScratch } from '../disk.ts'
import { PROJECT_LOCATION } from '../include.ts'
import { configOf, inRepo, type Repo } from './repo.ts'

export interface SubmoduleOptions {
  signal?: AbortSignal
  timeoutMs: number
  /** Whether `.gitmodules` is the user's. One that an agent may have written sends us to no address. */
  trusted: boolean
}

interface Submodule {
  path: string
  commit: string
  url: string
  skipped: boolean
}

/** Git's rule for a submodule address that starts with `./` or `../`. */
export function resolveUrl(parent: string, url: string): string {
  if (!/^\.\.?\//.test(url)) return url
  let [base, rest, joint] = [parent.replace(/\/$/, ''), url, '/']
  for (let step; (step = /^\.(\.?)\//.exec(rest)); rest = rest.slice(step[0].length)) {
    if (!step[1]) continue
    const cut = Math.max(base.lastIndexOf('/'), base.lastIndexOf(':'))
    joint = base[cut] ?? '/'
    base = base.slice(0, cut)
  }
  return base + joint + rest
}

async function submodulesOf(repo: Repo, commit: string, file: string): Promise<Submodule[]> {
  const settings = await gitSettings(['--no-includes', '--file', file, '--list'], inRepo(repo))
  const origin = (await configOf(repo, 'remote.origin.url')) || repo.root
  const found: Submodule[] = []
  for (const [key, path] of settings) {
    if (!/^submodule\..+\.path$/s.test(key)) continue
    const name = key.slice(0, -'.path'.length)
    const entry = await git(['--literal-pathspecs', 'ls-tree', commit, '--', path], inRepo(repo))
    const pinned = /^160000 commit (\w+)/.exec(entry)?.[1]
    const url = (await configOf(repo, `${name}.url`)) || resolveUrl(origin, settings.get(`${name}.url`) ?? '')
    if (pinned) found.push({ path, commit: pinned, url, skipped: settings.get(`${name}.update`) === 'none' })
  }
  return found
}

async function clone(module: Submodule, source: string, into: string, options: SubmoduleOptions): Promise<Repo> {
  const { signal, timeoutMs } = options
  const repo = { root: into, gitDir: join(into, '.git'), commonDir: join(into, '.git') }
  const remote = inRepo(repo, { signal, timeoutMs, env: { GIT_PROTOCOL_FROM_USER: '0' } })
  const hasCopy = await statOf(join(source, '.git'))
  if (!hasCopy && !options.trusted) throw new Error("the project's own checkout does not have it")
  await (hasCopy
    ? git(['clone', '--quiet', '--no-checkout', '--origin=origin', '--', source, '.'], { cwd: into, signal })
    : git(['clone', '--quiet', '--no-checkout', '--origin=origin', '--', module.url, '.'], {
        ...remote,
        repo: undefined,
      }))
  // Git LFS downloads from this address during the checkout.
  const url = options.trusted ? module.url : await git(['config', 'remote.origin.url'], { cwd: source, allow: [1] })
  if (url) await git(['config', '--', 'remote.origin.url', url], inRepo(repo))
  const checkout = (): Promise<string> =>
    git(['checkout', '--quiet', '--force', '--detach', module.commit], inRepo(repo, { signal }))
  await checkout().catch(async (error: unknown) => {
    if (!options.trusted) throw error
    await git(['fetch', '--quiet', '--no-recurse-submodules', 'origin', module.commit], remote)
    await checkout()
  })
  return repo
}

/** Fills each empty submodule folder under `into`, nested ones too. Gives a sentence for each that stays empty. */
export async function fillSubmodules(
  repo: Repo,
  commit: string,
  into: string,
  options: SubmoduleOptions,
  source = repo.root,
): Promise<Localized[]> {
  const file = join(into, '.gitmodules')
  if (!(await statOf(file))?.isFile()) return []
  const notes: Localized[] = []
  const explain = (path: string, error: unknown): void => {
    options.signal?.throwIfAborted()
    const cause = messageOf(error).split('\n')[0]
    notes.push({ en: `The submodule ${path} is empty: ${cause}`, zh: `子模块 ${path} 为空：${cause}` })
  }
  const modules = await submodulesOf(repo, commit, file).catch((error: unknown) => {
    const cause = messageOf(error).split('\n')[0]?.replace(file, '.gitmodules')
    notes.push({ en: `The submodules are empty: ${cause}`, zh: `子模块均为空：${cause}` })
  })
  for (const module of modules ?? []) {
    try {
      if (module.skipped) throw new Error('update = none')
      const target = await pathInside(into, module.path)
      if (!(await statOf(target))?.isDirectory() || (await namesIn(target)).length > 0) continue
      const own = join(source, module.path)
      if (isInside(join(source, PROJECT_LOCATION), own)) throw new Error("that is where the chats' worktrees are")
      await withScratch(join(into, '..'), async (scratch) => {
        const cloned = await clone(module, own, scratch, options)
        notes.push(...(await fillSubmodules(cloned, module.commit, scratch, options, own)))
        await moveInto(scratch, target)
      })
    } catch (error) {
      explain(module.path, error)
    }
  }
  return notes
}

/** Empties submodule folders that nobody has touched, so that they can be filled at another commit. */
export async function emptySubmodules(folder: string, paths: string[]): Promise<void> {
  for (const path of paths) for (const name of await namesIn(join(folder, path))) await erase(join(folder, path, name))
}
