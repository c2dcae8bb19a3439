/** Rare paths on which work could be lost, or a worktree's own files could steer git. */
import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { git, makeRepo, writeFiles } from '../../../dev/driver/folders.ts'
import { commit, read, setUpWorktrees } from '../../../tests/support/worktrees.ts'
import { copyOf } from './copies.ts'
import { applyToProject, diffAgainstBase, mergeIntoBase } from './home.ts'
import { planRemoval } from './removal.ts'

test("a merge into a diverged base keeps other people's commits, after part of the work was applied", async () => {
  const { repo, context, addOrigin, claimed } = await setUpWorktrees()
  const colleague = addOrigin()
  commit(colleague, { 'theirs.txt': 'theirs' })
  git(colleague, 'push', '-q')
  commit(repo, { 'mine.txt': 'mine' })
  const tree = await claimed()
  writeFiles(tree.record.path, { 'first.txt': 'first' })
  await applyToProject(context, tree, false)
  commit(repo, {})
  writeFiles(tree.record.path, { 'second.txt': 'second' })
  await mergeIntoBase(context, tree, { squash: false, message: 'Work', preview: false })
  expect(git(repo, 'ls-files').split('\n')).toEqual(['a.txt', 'first.txt', 'mine.txt', 'second.txt', 'theirs.txt'])
})

test.runIf(process.platform === 'linux')('a file whose name is not UTF-8 stops a forced removal', async () => {
  const { lifecycle, claimed } = await setUpWorktrees()
  const tree = await claimed()
  const file = Buffer.concat([Buffer.from(`${tree.record.path}/`), Buffer.from([0xb1, 0xa8, 0xb8, 0xe6])])
  writeFileSync(file, 'work')
  await expect(lifecycle.remove(tree, { force: true, reopen: true })).rejects.toThrow('not UTF-8')
  expect(existsSync(file)).toBe(true)
})

test('a repository made in a worktree that git has forgotten is saved', async () => {
  const { lifecycle, claimed } = await setUpWorktrees()
  const tree = await claimed()
  const { path, adminDir } = tree.folder
  for (const gone of [join(path, '.git'), adminDir]) rmSync(gone, { recursive: true })
  const head = git(makeRepo(path), 'rev-parse', 'HEAD')
  await lifecycle.remove(tree, { force: true, reopen: true })
  await lifecycle.ensure(tree)
  expect(git(path, 'rev-parse', 'HEAD')).toBe(head)
})

test('a checkout that was passed on, and then claimed by an edit, knows its base', async () => {
  const { lifecycle, reserve } = await setUpWorktrees()
  await lifecycle.stock(await reserve())
  const tree = await reserve()
  await lifecycle.stock(tree)
  writeFiles(tree.record.path, { 'a.txt': 'edited' })
  await lifecycle.giveUp(tree)
  expect(tree.record).toMatchObject({ state: 'claimed', baseBranch: 'main' })
})

test('work on a branch outlives a crash that left the record behind and the link broken', async () => {
  const world = await setUpWorktrees()
  const tree = await world.claimed()
  const { path, branch } = tree.record
  writeFiles(path, { 'loose.txt': 'loose' })
  rmSync(join(path, '.git'))
  await world.context.trees.update(tree, { state: 'moving' })
  await world.restart()
  await world.lifecycle.ensure(world.context.trees.get(branch))
  expect(git(path, 'status', '-sb')).toBe(`## ${branch}\n?? loose.txt`)
})

test('a copy that fails at its last step leaves no branch', async () => {
  const { context, repo } = await setUpWorktrees()
  const meanwhile = async (branch) => {
    const head = join(repo, '.git/worktrees', branch, 'HEAD')
    rmSync(head)
    mkdirSync(head)
  }
  await expect(copyOf(context, repo, { meanwhile })).rejects.toThrow('EISDIR')
  expect(git(repo, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main')
})

test('what a crash left is swept though the new process has the same id, as in a container', async () => {
  const world = await setUpWorktrees()
  const { path, branch } = (await world.claimed()).record
  const left = join(dirname(path), `.scratch-${process.pid}-left`)
  mkdirSync(left)
  utimesSync(left, 1, 1)
  await world.restart()
  await world.settle()
  expect(readdirSync(dirname(path))).toEqual([branch])
})

test("looking at the diff, or at what a removal would take, runs no filter from the worktree's files", async () => {
  const { context, repo, scratch, claimed } = await setUpWorktrees()
  const tree = await claimed()
  git(repo, 'config', 'filter.own.clean', 'sh filter.sh')
  const script = `touch '${scratch}/ran'; cat`
  writeFiles(tree.record.path, { '.gitattributes': '* filter=own', 'filter.sh': script, 'a.txt': 'A\n' })
  expect((await diffAgainstBase(tree)).files).toHaveLength(3)
  expect((await planRemoval(context, tree)).dirty).toHaveLength(3)
  expect(read(scratch, 'ran')).toBeUndefined()
})

test('a fetch starts no git in a repository that the shared objects folder points to', async () => {
  const { repo, scratch, addOrigin, claimed, settle } = await setUpWorktrees()
  const colleague = addOrigin()
  const tip = commit(colleague, { 'b.txt': 'b' })
  git(colleague, 'push', '-q')
  writeFiles(repo, { '.git/objects/info/alternates': `${makeRepo(join(scratch, 'planted'))}/.git/objects\n` })
  vi.stubEnv('GIT_TRACE', join(scratch, 'trace'))
  onTestFinished(() => void vi.unstubAllEnvs())
  expect((await claimed()).record.baseSha).toBe(tip)
  await settle()
  expect(read(scratch, 'trace').match(/--git-dir=.*planted.*/)).toBeNull()
})
