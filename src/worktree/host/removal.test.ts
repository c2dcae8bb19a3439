import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { git, makeRepo, writeFiles } from '../../../dev/driver/folders.ts'
import { until } from '../../../dev/driver/until.ts'
import { commit, read, setUpWorktrees } from '../../../tests/support/worktrees.ts'
import { applyChanges, copyOf } from './copies.ts'
import { planRemoval } from './removal.ts'
import { describe as recordOf } from './trees.ts'

const FILES = { 'a.txt': 'a\n', 'dir/b.txt': 'b\n', '.gitignore': '.env*\nnode_modules\n' }

async function setUp() {
  const world = await setUpWorktrees(FILES)
  writeFiles(world.repo, { '.env': 'A=1', '.env.same': 'same' })
  const tree = await world.claimed()
  const remove = (force = false) => world.lifecycle.remove(tree, { force, reopen: true })
  return Object.assign(world, { tree, path: tree.record.path, remove, restore: () => world.lifecycle.ensure(tree) })
}

/** Every file and link below a folder, with what it holds and whether it can be run. */
function contentOf(folder: string, below = ''): Record<string, string> {
  const entries = readdirSync(join(folder, below)).flatMap((name) => {
    const [path, full] = [join(below, name), join(folder, below, name)]
    const stats = lstatSync(full)
    if (path === '.git') return []
    if (stats.isDirectory()) return Object.entries(contentOf(folder, path))
    return [
      [
        path,
        stats.isSymbolicLink() ? `-> ${readlinkSync(full)}` : `${stats.mode & 0o100} ${readFileSync(full, 'utf8')}`,
      ],
    ]
  })
  return Object.fromEntries(entries)
}

test('a removal keeps the branch, saves an edited .env, names what goes and follows no link', async () => {
  const { path, repo, tree, context, remove, restore, announced } = await setUp()
  const head = commit(path, { 'a.txt': 'committed' })
  writeFiles(repo, { 'node_modules/marker': 'alive' })
  symlinkSync(join(repo, 'node_modules'), join(path, 'node_modules'))
  writeFiles(path, { '.env': 'A=2' })
  expect(await planRemoval(context, tree)).toMatchObject({ dirty: [], included: ['.env'], dropped: ['node_modules'] })
  await remove()
  expect([readdirSync(dirname(path)), read(repo, 'node_modules/marker')]).toEqual([[], 'alive'])
  expect([git(repo, 'rev-parse', tree.record.branch), git(repo, 'worktree', 'list').split('\n').length]).toEqual([
    head,
    1,
  ])
  await restore()
  expect(['a.txt', '.env', '.env.same'].map((name) => read(path, name))).toEqual(['committed', 'A=2', 'same'])
  expect(announced.at(-1)).toBe(`restored ${tree.record.branch}`)
})

test('a forced removal saves staged, hidden and nested work, even through garbage collection', async () => {
  const { path, repo, remove, restore, tree } = await setUp()
  git(path, 'switch', '-q', '--detach')
  const head = commit(path, { 'detached.txt': 'x' })
  writeFiles(path, { 'a.txt': 'staged' })
  git(path, 'add', 'a.txt')
  git(path, 'update-index', '--assume-unchanged', 'dir/b.txt')
  await until('the clock to move on', () => Date.now() > tree.record.filledAt + 20)
  writeFiles(path, { 'a.txt': 'unstaged\r\n', 'dir/b.txt': 'hidden' })
  makeRepo(join(path, 'nested'))
  const before = [contentOf(path), git(path, 'status', '-s')]
  await expect(remove()).rejects.toThrow('a.txt, dir/b.txt, nested')
  await remove(true)
  git(repo, 'gc', '-q', '--prune=now')
  await restore()
  expect([contentOf(path), git(path, 'status', '-s')]).toEqual(before)
  expect([git(path, 'show', ':a.txt'), git(path, 'rev-parse', 'HEAD')]).toEqual(['staged', head])
})

test('after a restore, git need not read the unchanged files again', async () => {
  const { path, remove, restore, settle } = await setUp()
  await settle()
  writeFiles(path, { 'a.txt': 'edited' })
  await remove(true)
  await restore()
  await settle()
  // This lists every file whose size or times differ from the index's, without comparing content.
  expect(git(path, 'diff-files', '--name-only')).toBe('a.txt')
})

test('an unfinished merge can go on after a restore', async () => {
  const { path, repo, remove, restore, settle } = await setUp()
  commit(path, { 'a.txt': 'ours' })
  commit(repo, { 'a.txt': 'theirs' })
  expect(() => git(path, 'merge', 'main')).toThrow('merge main')
  await remove(true)
  await restore()
  await settle()
  expect(git(path, 'diff-files', '--name-only')).not.toContain('b.txt')
  expect(git(path, 'status', '-s')).toBe('UU a.txt')
  commit(path, { 'a.txt': 'both' })
  expect(git(path, 'log', '-1', '--format=%p').split(' ')).toHaveLength(2)
})

test('a removal is refused while something works there', async () => {
  const { busy, remove, path } = await setUp()
  busy.push({ by: 'chat' })
  await expect(remove(true)).rejects.toMatchObject({ code: 'in-use' })
  expect(existsSync(path)).toBe(true)
})

test('a restore copes with a branch that was deleted, moved on or checked out meanwhile', async () => {
  const { path, repo, tree, remove, restore } = await setUp()
  const { branch } = tree.record
  const head = commit(path, { 'c.txt': 'c' })
  writeFiles(path, { 'a.txt': 'unsaved' })
  await remove(true)
  git(repo, 'branch', '-qD', branch)
  await restore()
  expect(git(repo, 'rev-parse', branch)).toBe(head)

  await remove(true)
  git(repo, 'switch', '-q', branch)
  commit(repo, { 'd.txt': 'd' })
  git(repo, 'switch', '-q', 'main')
  await restore()
  expect([git(path, 'status', '-sb'), read(path, 'd.txt')]).toEqual([`## ${branch}\n M a.txt`, 'd'])

  await remove(true)
  git(repo, 'switch', '-q', branch)
  await restore()
  expect([recordOf(tree).note, read(path, 'a.txt')]).toEqual([expect.stringContaining('is checked out in'), 'unsaved'])
})

test.each([false, true])(
  'a deleted folder comes back around what was written there since (pruned: %s)',
  async (pruned) => {
    const { path, repo, tree, restore } = await setUp()
    commit(path, { 'c.txt': 'c' })
    rmSync(path, { recursive: true })
    if (pruned) git(repo, 'worktree', 'prune')
    writeFiles(path, { 'dir/b.txt': 'since' })
    await restore()
    expect([git(path, 'status', '-sb'), read(path, 'c.txt'), read(path, '.env')]).toEqual([
      `## ${tree.record.branch}\n M dir/b.txt`,
      'c',
      'A=1',
    ])
  },
)

test('a removal that a crash cut short is undone or finished at the next start', async () => {
  const world = await setUp()
  const { path, tree, repo } = world
  const saved = {
    folder: await world.context.store.folder('saves'),
    head: tree.record.baseSha,
    paths: [],
    dirty: false,
    reopen: true,
  }
  await world.context.trees.update(tree, { state: 'removed', saved })
  await world.restart()
  const again = world.context.trees.get(tree.record.branch)
  expect(world.lifecycle.isReady(again)).toBe(true)

  await world.context.trees.update(again, { state: 'removed', saved })
  rmSync(path, { recursive: true })
  mkdirSync(join(dirname(path), '.scratch-2147483646-dead'))
  await world.restart()
  await world.settle()
  expect([git(repo, 'worktree', 'list').split('\n').length, readdirSync(dirname(path))]).toEqual([1, []])
})

test('any edits survive a removal, and arrive whole when applied to another folder', async () => {
  const edit = fc.record({
    path: fc.constantFrom('a.txt', 'a.txt/in', 'dir', 'dir/b.txt', '-新 "q"', 'dir/deep/x\ny'),
    kind: fc.constantFrom('file', 'program', 'link', 'gone'),
    text: fc.string(),
  })
  const world = await setUp()
  const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 6 }), async (edits) => {
    const [tree, target] = await Promise.all([1, 2].map(() => copyOf(world.context, world.path, {})))
    const folder = tree.record.path
    for (const { path, kind, text } of edits) {
      const [top, file] = [join(folder, path.split('/')[0]), join(folder, path)]
      if (!lstatSync(top, { throwIfNoEntry: false })?.isDirectory()) rmSync(top, { force: true })
      rmSync(file, { recursive: true, force: true })
      mkdirSync(dirname(file), { recursive: true })
      if (kind === 'link') symlinkSync(join(world.repo, 'dir'), file)
      else if (kind !== 'gone') writeFiles(folder, { [path]: text })
      if (kind === 'program') chmodSync(file, 0o755)
    }
    const content = contentOf(folder)
    await world.lifecycle.remove(tree, { force: true, reopen: true })
    await world.lifecycle.ensure(tree)
    expect(contentOf(folder)).toEqual(content)
    await applyChanges(world.context, folder, target.record.path)
    expect(contentOf(target.record.path)).toEqual(content)
    expect(git(world.repo, 'status', '-s')).toBe('')
  })
  await fc.assert(property, { seed: 4, numRuns: 6, examples: [[[{ path: 'a.txt/in', kind: 'link', text: '' }]]] })
}, 60_000)
