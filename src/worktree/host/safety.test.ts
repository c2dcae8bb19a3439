/** Rare paths on which work could be lost, or a worktree's own files could steer git. */
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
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

test('files that a filter wrote do not count as changed in a new worktree', async () => {
  const { context, repo, claimed, settle } = await setUpWorktrees()
  for (const way of ['clean', 'smudge']) git(repo, 'config', `filter.rot.${way}`, 'tr a-z n-za-m')
  commit(repo, { '.gitattributes': '*.sec filter=rot', 'a.sec': 'hello', 'dir/b.sec': 'world' })
  const trees = await Promise.all([claimed(), copyOf(context, repo, {})])
  await settle()
  for (const tree of trees) {
    expect(read(tree.record.path, 'a.sec')).toBe('hello')
    expect((await planRemoval(context, tree)).dirty).toEqual([])
  }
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

test('a conflict that lies in no file, as when a folder was split up, stops a merge', async () => {
  const { repo, context, claimed } = await setUpWorktrees({ 'd/a': 'a\n', 'd/b': 'b\n' })
  const tree = await claimed()
  commit(tree.record.path, { 'd/new': 'new' })
  rmSync(join(repo, 'd'), { recursive: true })
  const main = commit(repo, { 'x/a': 'a\n', 'y/b': 'b\n' })
  const outcome = await mergeIntoBase(context, tree, { squash: false, message: 'Work', preview: false })
  expect([outcome.conflicts, git(repo, 'rev-parse', 'main')]).toEqual([['d'], main])
})

test('a secret that the base does not ignore is not copied, where it would be committed', async () => {
  const { repo, claimed } = await setUpWorktrees()
  const files = { '.env': 'secret', ':tool/.gitignore': '*', ':tool/key': 'key' }
  writeFiles(repo, { ...files, '.gitignore': '.env', '.worktreeinclude': '.env\n:tool' })
  const { path, fileNotes } = (await claimed()).record
  expect([read(path, '.env'), read(path, ':tool/key'), git(path, 'status', '-s')]).toEqual([undefined, 'key', ''])
  expect(fileNotes).toMatchObject([{ en: expect.stringContaining('.env was not copied: nothing ignores it') }])
})

test('a base that is another name for the checked-out branch is merged into with its files', async () => {
  const { repo, context, claimed } = await setUpWorktrees()
  git(repo, 'branch', '-m', 'master')
  git(repo, 'symbolic-ref', 'refs/heads/main', 'refs/heads/master')
  const tree = await claimed()
  commit(tree.record.path, { 'b.txt': 'b' })
  await mergeIntoBase(context, tree, { squash: false, message: 'Work', preview: false })
  expect([read(repo, 'b.txt'), git(repo, 'status', '-s')]).toEqual(['b', ''])
})

test('a restore whose saved files were deleted says so, and keeps the committed ones', async () => {
  const { lifecycle, claimed } = await setUpWorktrees()
  const tree = await claimed()
  writeFiles(tree.record.path, { 'a.txt': 'edited' })
  await lifecycle.remove(tree, { force: true, reopen: true })
  rmSync(tree.record.saved.folder, { recursive: true })
  await lifecycle.ensure(tree)
  expect([read(tree.record.path, 'a.txt'), tree.record.fileNotes[0].en]).toEqual([
    'a\n',
    expect.stringContaining('gone'),
  ])
})

test('a removal deletes read-only folders too', async () => {
  const { lifecycle, claimed } = await setUpWorktrees({ '.gitignore': 'cache' })
  const tree = await claimed()
  writeFiles(tree.record.path, { 'cache/module/a.go': '' })
  for (const folder of ['cache/module', 'cache']) chmodSync(join(tree.record.path, folder), 0o555)
  await lifecycle.remove(tree, { force: false, reopen: true })
  expect(readdirSync(dirname(tree.record.path))).toEqual([])
})
