/**
 * Where package managers keep their downloads. The answer widens a sandbox, so it comes from the user's environment
 * and own configuration alone: a project's `.npmrc` could name any folder.
 */
import { execFile } from 'node:child_process'
import { readdir } from 'node:fs/promises'
import { dirname, isAbsolute, join } from 'node:path'
import { promisify } from 'node:util'
import { isInside } from '../../../platform/host/safe-write.ts'

const ASK_MS = 10_000

export interface Machine {
  home: string
  env: Record<string, string | undefined>
  /** A folder that no project or agent has written to, on the disk of the worktrees. Managers are asked there. */
  neutral: string
}

type Folders = (string | undefined)[]

/** A project can pin another pnpm, whose store is beside this one: `v10` beside `v11`. */
async function withOtherLayouts(store = ''): Promise<Folders> {
  const names = await readdir(dirname(store)).catch(() => [])
  return [store, ...names.filter((name) => /^v\d+$/.test(name)).map((name) => join(dirname(store), name))]
}

function managersOn({ home, env, neutral }: Machine): Record<string, () => Folders | Promise<Folders>> {
  const xdg = env.XDG_CACHE_HOME ?? join(home, '.cache')
  const cache = (name: string): string => join(process.platform === 'darwin' ? join(home, 'Library/Caches') : xdg, name)
  // A manager that is not installed needs no cache, and the command will say that it is missing.
  const ask = (program: string, ...args: string[]): Promise<string[]> =>
    promisify(execFile)(program, args, { cwd: neutral, env, timeout: ASK_MS }).then(
      ({ stdout }) => stdout.trim().split(/\r?\n/),
      () => [],
    )
  const pip = env.PIP_CACHE_DIR ?? cache('pip')
  return {
    // Neither `_npx` nor, for pnpm and yarn, Corepack's folder: their programs run outside the sandbox.
    npm: async () =>
      (await ask('npm', 'config', 'get', 'cache')).flatMap((root) =>
        ['_cacache', '_logs'].map((part) => join(root, part)),
      ),
    // Not its cache folder, which holds `dlx`. An install does without the metadata that is kept there.
    pnpm: async () => withOtherLayouts((await ask('pnpm', 'store', 'path')).at(-1)),
    yarn: () => [
      env.YARN_CACHE_FOLDER ?? cache(process.platform === 'darwin' ? 'Yarn' : 'yarn'),
      env.YARN_GLOBAL_FOLDER ?? (env.XDG_DATA_HOME ? join(env.XDG_DATA_HOME, 'yarn/berry') : join(home, '.yarn/berry')),
    ],
    bun: () => [env.BUN_INSTALL_CACHE_DIR ?? join(env.BUN_INSTALL ?? join(home, '.bun'), 'install/cache')],
    deno: () => [env.DENO_DIR ?? cache('deno')],
    uv: () => ask('uv', 'cache', 'dir'),
    pip: () => [pip],
    // Not its `virtualenvs`, which other projects run from.
    poetry: () => ['cache', 'artifacts'].map((part) => join(env.POETRY_CACHE_DIR ?? cache('pypoetry'), part)),
    pipenv: () => [env.PIPENV_CACHE_DIR ?? cache('pipenv'), pip],
    // Not the rest of its home, which holds programs and credentials.
    cargo: () => ['registry', 'git'].map((part) => join(env.CARGO_HOME ?? join(home, '.cargo'), part)),
    go: () => ask('go', 'env', 'GOMODCACHE', 'GOCACHE'),
    bundle: () => [env.BUNDLE_USER_CACHE ?? join(home, '.bundle/cache')],
    composer: () => [env.COMPOSER_CACHE_DIR ?? cache('composer')],
  }
}

/** The caches of the managers that these commands name. They need not exist yet. */
export async function cachesFor(commands: string, machine: Machine): Promise<string[]> {
  const words = new Set(commands.split(/[^\w.-]+/).map((word) => word.replace(/^pip3$/, 'pip').replace(/^npx$/, 'npm')))
  const named = Object.entries(managersOn(machine)).filter(([name]) => words.has(name))
  const folders = (await Promise.all(named.map(async ([, find]) => find()))).flat()
  const isCache = (folder?: string): folder is string =>
    folder !== undefined && isAbsolute(folder) && ![machine.home, machine.neutral].some((own) => isInside(folder, own))
  return [...new Set(folders.filter(isCache))]
}
