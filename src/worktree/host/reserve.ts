/** Choosing a new worktree's name and place. Nothing is checked out yet. */
import { createHash } from 'node:crypto'
import { appendFile, mkdir, readFile, realpath } from 'node:fs/promises'
import { basename, dirname, join, relative } from 'node:path'
import { Failure } from '../../platform/failure.ts'
import { git } from '../../platform/host/git.ts'
import { pathInside } from '../../platform/host/safe-write.ts'
import type { Context } from './context.ts'
import { statOf } from './disk.ts'
import { readRefs } from './git/base.ts'
import { inRepo, locate, type Repo } from './git/repo.ts'
import { PROJECT_LOCATION } from './include.ts'
import { randomName } from './names.ts'
import { workFolder, type Tree } from './trees.ts'
import { inTurn } from './turns.ts'

export interface Project {
  repo: Repo
  subfolder: string
}

/** The project that `folder` belongs to. Rejects with the reason if it cannot have worktrees. */
export async function projectAt({ trees }: Context, folder: string): Promise<Project> {
  const own = trees.at(folder)?.record
  if (own) return { repo: own.repo, subfolder: relative(own.path, folder) }
  const repo = await locate(folder)
  const subfolder = relative(repo.root, await realpath(folder))
  // A folder that merely lies below a repository, such as one in a home folder under git, would come out empty.
  if (subfolder && !(await git(['--literal-pathspecs', 'ls-tree', 'HEAD', '--', subfolder], inRepo(repo))))
    throw new Failure(409, 'not-tracked', {
      en: `Nothing in ${folder} is committed to the repository at ${repo.root}.`,
      zh: `${folder} 中没有任何内容提交到仓库 ${repo.root}。`,
    })
  return { repo, subfolder }
}

async function parentInHome({ home, trees }: Context, repo: Repo): Promise<string> {
  // DSH takes `{{x}}` in a working folder's path for a prompt variable, and then fails every turn.
  const parent = join(await realpath(home), 'worktrees', basename(repo.root).replace(/[{}]/g, ''))
  const taken = trees.all().some(({ record }) => dirname(record.path) === parent && record.repo.root !== repo.root)
  return taken ? `${parent}-${createHash('sha256').update(repo.root).digest('hex').slice(0, 6)}` : parent
}

async function parentInProject(repo: Repo): Promise<string> {
  const file = join(repo.commonDir, 'info', 'exclude')
  const rule = `/${PROJECT_LOCATION}/`
  await inTurn(file, async () => {
    const rules = (await statOf(file)) ? await readFile(file, 'utf8') : ''
    if (rules.split(/\r?\n/).includes(rule)) return
    await mkdir(dirname(file), { recursive: true })
    await appendFile(file, `${/(^|\n)$/.test(rules) ? '' : '\n'}${rule}\n`)
  })
  return dirname(await pathInside(repo.root, join(PROJECT_LOCATION, 'any')))
}

export async function reserve(context: Context, project: Project, sessionId: string | null): Promise<Tree> {
  const { trees } = context
  const { repo } = project
  const [parent, refs] = await Promise.all([
    context.settings().location === 'project' ? parentInProject(repo) : parentInHome(context, repo),
    readRefs(repo),
  ])
  const taken = new Set([...refs.rows.keys()].flatMap((ref) => ref.split('/')))
  for (;;) {
    const branch = randomName()
    const path = join(parent, branch)
    if (taken.has(branch) || (await statOf(path)) || (await statOf(join(repo.commonDir, 'worktrees', branch)))) continue
    if (trees.get(branch)) continue
    const tree = await trees.add({
      ...project,
      branch,
      path,
      sessionId,
      state: 'reserved',
      createdAt: Date.now(),
      baseBranch: '',
      baseSha: '',
      mainUpdated: false,
      baseNotes: [],
      fileNotes: [],
      filledAt: 0,
    })
    await mkdir(workFolder(tree), { recursive: true }).catch(async (error: unknown) => {
      await trees.forget(tree)
      throw error
    })
    tree.refs = refs
    return tree
  }
}
