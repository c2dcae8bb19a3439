/** The worktree feature on real git and a real store, without DSH. */
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { git, GIT_IDENTITY, makeRepo, scratchFolder, writeFiles, type Files } from '../../dev/driver/folders.ts'
import { createStore } from '../../src/platform/host/store.ts'
import type { Context } from '../../src/worktree/host/context.ts'
import { createLifecycle } from '../../src/worktree/host/lifecycle.ts'
import { projectAt, reserve } from '../../src/worktree/host/reserve.ts'
import { loadTrees } from '../../src/worktree/host/trees.ts'

Object.assign(process.env, GIT_IDENTITY)

export const read = (...path: string[]) => (existsSync(join(...path)) ? readFileSync(join(...path), 'utf8') : undefined)

export function commit(folder: string, files: Files, message = 'Change'): string {
  writeFiles(folder, files)
  git(folder, 'add', '-A')
  git(folder, 'commit', '-qm', message)
  return git(folder, 'rev-parse', 'HEAD')
}

async function start(home: string, settings: object, busy: { by: string }[]) {
  const closing = new AbortController()
  const jobs = new Set<Promise<unknown>>()
  const store = createStore(join(home, 'devdesk'), () => {})
  const context = {
    home,
    store,
    closing: closing.signal,
    trees: await loadTrees(store, closing.signal, () => {}),
    settings: () => ({ baseBranch: '', location: 'home', fetchTimeoutMs: 20_000, ...settings }),
    busyIn: async () => busy,
    async saveChat() {},
    background(work) {
      const job = work.catch(() => {}).finally(() => jobs.delete(job))
      jobs.add(job)
    },
  } as Context
  const announced: string[] = []
  const lifecycle = createLifecycle(context, (tree, how) => announced.push(`${how} ${tree.record.branch}`))
  await lifecycle.repaired
  const settle = async () => {
    while (jobs.size > 0) await Promise.all(jobs)
  }
  const stop = () => (closing.abort(), settle())
  return { context, lifecycle, announced, settle, stop }
}

export async function setUpWorktrees(files: Files = { 'a.txt': 'a\n' }, settings: Record<string, unknown> = {}) {
  const scratch = scratchFolder('worktrees')
  const repo = makeRepo(join(scratch, '-my 项目'), files)
  const busy: { by: string }[] = []
  const world = {
    ...(await start(scratch, settings, busy)),
    scratch,
    repo,
    settings,
    busy,
    reserve: async (folder = repo) => reserve(world.context, await projectAt(world.context, folder), null),
    /** A worktree that has had its first message, with everything that follows it done. */
    async claimed(this: void, tree?: Awaited<ReturnType<typeof reserve>>) {
      tree ??= await world.reserve()
      await world.lifecycle.ensure(tree)
      await world.lifecycle.finishing(tree)?.()
      return tree
    },
    async restart() {
      await world.stop()
      Object.assign(world, await start(scratch, settings, busy))
    },
    /** Gives the repository a bare origin, and returns someone else's clone of it. */
    addOrigin: (): string => {
      git(scratch, 'clone', '-q', '--bare', repo, 'origin.git')
      git(repo, 'remote', 'add', 'origin', join(scratch, 'origin.git'))
      git(repo, 'fetch', '-q')
      git(scratch, 'clone', '-q', 'origin.git', 'colleague')
      return join(scratch, 'colleague')
    },
  }
  onTestFinished(async () => {
    await world.stop()
    rmSync(scratch, { recursive: true, force: true })
  })
  return world
}
