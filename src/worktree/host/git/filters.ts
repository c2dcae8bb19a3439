/** Keeps a folder that an agent has written from steering the filters that git starts there. */
import { copyFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { git, gitSettings } from '../../../platform/host/git.ts'
import { statOf, withScratch } from '../disk.ts'
import { scratchParent, withIndex, type Folder } from './folder.ts'
import { inRepo } from './repo.ts'

type Setting = [key: string, value: string]

const LFS = /^"?(\/.*\/)?git[- ]lfs"? /
const GIT_CRYPT = /^"?(\/.*\/)?git-crypt"? /

function filtersOf({ repo }: Folder): Promise<Map<string, string>> {
  return gitSettings(['--get-regexp', String.raw`^filter\..*\.(clean|smudge|process)$`], inRepo(repo, { allow: [1] }))
}

/** All but the two that are known to be installed programs. */
async function ownFilters(folder: Folder): Promise<Setting[]> {
  return [...(await filtersOf(folder))].filter(([, command]) => !LFS.test(command) && !GIT_CRYPT.test(command))
}

/** Whether `withoutFilters` may change what git sees in some file of the folder. */
export async function usesOwnFilters(folder: Folder): Promise<boolean> {
  if ((await ownFilters(folder)).length === 0) return false
  const args = ['ls-files', '--', '.', ':(exclude,attr:!filter)']
  return withIndex(folder, async (index) => (await git(args, index.options())) !== '')
}

function configured(folder: Folder, settings: Setting[]): Folder {
  const first = Number(folder.env?.GIT_CONFIG_COUNT ?? process.env.GIT_CONFIG_COUNT ?? 0)
  const env: Record<string, string> = { ...folder.env, GIT_CONFIG_COUNT: String(first + settings.length) }
  for (const [at, [key, value]] of settings.entries()) {
    env[`GIT_CONFIG_KEY_${first + at}`] = key
    env[`GIT_CONFIG_VALUE_${first + at}`] = value
  }
  return { ...folder, env }
}

/**
 * The folder for git that only looks, or runs by itself, after an agent acted. A filter's command runs in the worktree,
 * where it could be a script of the agent's, so the user's own are off.
 */
export async function withoutFilters(folder: Folder): Promise<Folder> {
  const settings = (await ownFilters(folder)).flatMap(([key]): Setting[] => [
    [key, ''],
    [key.replace(/\w+$/, 'required'), 'false'],
  ])
  return configured(folder, settings)
}

/**
 * For git that writes an agent's files. Git LFS takes its server from the `.lfsconfig` of the folder that it runs in,
 * and has no switch against that, so it is started in one that holds only the project's. The project's own checkout
 * would not do: LFS takes the size of a file there for that of the one it is given, and can cut the content short.
 */
export async function withProjectLfs<T>(folder: Folder, job: (folder: Folder) => Promise<T>): Promise<T> {
  const filters = [...(await filtersOf(folder))].filter(([, command]) => LFS.test(command))
  if (filters.length === 0) return job(folder)
  return withScratch(scratchParent(folder.repo), async (scratch) => {
    const [own, copy] = [join(folder.repo.root, '.lfsconfig'), join(scratch, '.lfsconfig')]
    // Without the file, LFS would look in the index.
    await ((await statOf(own)) ? copyFile(own, copy) : writeFile(copy, ''))
    const settings = filters.map(([key, command]): Setting => [
      key,
      `cd "$DEVDESK_LFS" && GIT_WORK_TREE="$DEVDESK_LFS" ${command}`,
    ])
    return job(configured({ ...folder, env: { ...folder.env, DEVDESK_LFS: scratch } }, settings))
  })
}
