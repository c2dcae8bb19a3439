import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { git, writeFiles } from '../../../dev/driver/folders.ts'
import { commit, read, setUpWorktrees } from '../../../tests/support/worktrees.ts'
import { applyChanges, copyOf, diffFolders } from './copies.ts'
import { patch } from './git/merge.ts'
import { applyToProject, commitAll, copyIn, diffAgainstBase, mergeIntoBase, push } from './home.ts'
import { changesOf } from './status.ts'

const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n'

async function setUp() {
  const world = await setUpWorktrees({ 'a.txt': LINES, 'b.txt': 'b\n', '.gitignore': '.env\n' })
  const tree = await world.claimed()
  const merge = (options = {}) =>
    mergeIntoBase(world.context, tree, { squash: false, message: 'Work', preview: false, ...options })
  const apply = (preview = false) => applyToProject(world.context, tree, preview)
  const state = () => [
    git(world.repo, 'for-each-ref'),
    git(world.repo, 'diff', 'HEAD'),
    git(tree.record.path, 'status', '-s'),
  ]
  return { ...world, tree, path: tree.record.path, merge, apply, state }
}

test('the diff holds commits, edits and new files, but not what the base gained since', async () => {
  const { tree, path, repo } = await setUp()
  commit(path, { 'c [1].txt': 'c\n' })
  writeFiles(path, { '-新.bin': new Uint8Array([0, 1]), '.env': 'secret' })
  rmSync(join(path, 'b.txt'))
  commit(repo, { 'later.txt': '' })
  const { from, to, files } = await diffAgainstBase(tree)
  expect(files).toEqual([
    { path: '-新.bin', status: 'added', lines: undefined },
    { path: 'b.txt', status: 'deleted', lines: { added: 0, deleted: 1 } },
    { path: 'c [1].txt', status: 'added', lines: { added: 1, deleted: 0 } },
  ])
  expect((await patch(tree.record.repo, from, to, 'c [1].txt')).text).toMatch(/^diff --git .*@@ -0,0 \+1 @@\n\+c\n$/s)
  expect(await changesOf(tree)).toEqual({ uncommitted: 2, ahead: 1, merged: false, head: tree.record.branch })
})

test('a commit takes every change, and refuses an unfinished merge', async () => {
  const { tree, path, repo } = await setUp()
  await expect(commitAll(tree, 'Nothing')).rejects.toMatchObject({ code: 'no-changes' })
  writeFiles(path, { 'b.txt': 'ours\n', 'new/c.txt': 'c' })
  await commitAll(tree, '--Title\n\nBody')
  expect([git(path, 'status', '-s'), git(repo, 'log', '-1', '--format=%B', tree.record.branch)]).toEqual([
    '',
    '--Title\n\nBody',
  ])
  commit(repo, { 'b.txt': 'theirs\n' })
  expect(() => git(path, 'merge', 'main')).toThrow('merge main')
  await expect(commitAll(tree, 'Markers')).rejects.toMatchObject({ code: 'unfinished' })
})

describe('merging', () => {
  test('commits what is uncommitted, and keeps edits in main that are not in the way', async () => {
    const { path, repo, merge, tree, state } = await setUp()
    commit(repo, { 'a.txt': LINES.replace('1', 'one') })
    writeFiles(repo, { 'b.txt': 'dirty\n' })
    writeFiles(path, { 'a.txt': LINES.replace('8', 'eight') })
    const before = state()
    expect(await merge({ preview: true })).toEqual({ done: false, files: ['a.txt'], conflicts: [], inTheWay: [] })
    expect(state()).toEqual(before)
    expect((await merge()).done).toBe(true)
    expect([read(repo, 'a.txt'), git(repo, 'status', '-s')]).toEqual([
      LINES.replace('1', 'one').replace('8', 'eight'),
      ' M b.txt',
    ])
    expect(await changesOf(tree)).toMatchObject({ uncommitted: 0, ahead: 0, merged: true })
  })

  test('squashes twice over the same lines, and counts as merged after main moves on', async () => {
    const { path, repo, merge, tree } = await setUp()
    for (const text of ['first', 'second']) {
      commit(path, { 'b.txt': text })
      commit(path, { [text]: '' })
      expect((await merge({ squash: true, message: text })).done).toBe(true)
    }
    expect(git(repo, 'log', '--format=%s')).toBe('second\nfirst\nStart')
    commit(repo, { 'b.txt': 'third' })
    expect((await changesOf(tree)).merged).toBe(true)
  })

  test('moves a base that is not checked out', async () => {
    const { path, repo, merge } = await setUp()
    git(repo, 'switch', '-qc', 'feature')
    const head = commit(path, { 'b.txt': 'new' })
    await merge()
    expect([git(repo, 'rev-parse', 'main'), read(repo, 'b.txt')]).toEqual([head, 'b\n'])
  })
})

describe.each(['merge', 'apply'])('%s changes nothing, and names the files', (how) => {
  test('on a conflict', async () => {
    const world = await setUp()
    commit(world.repo, { 'b.txt': 'theirs\n' })
    writeFiles(world.path, { 'b.txt': 'ours\n', 'c.txt': 'fine' })
    const before = world.state()
    expect(await world[how]()).toMatchObject({ done: false, conflicts: ['b.txt'] })
    expect([world.state(), read(world.repo, 'c.txt')]).toEqual([before, undefined])
  })

  test('with dirty or ignored files in the way', async () => {
    const world = await setUp()
    writeFiles(world.repo, { 'a.txt': LINES.replace('1', 'one'), '.env': 'secret' })
    commit(world.path, { 'a.txt': LINES.replace('8', 'eight'), '.gitignore': '', '.env': 'tracked' })
    const before = world.state()
    expect(await world[how]()).toMatchObject({ done: false, inTheWay: ['.env', 'a.txt'] })
    expect([world.state(), read(world.repo, '.env')]).toEqual([before, 'secret'])
  })
})

describe('applying', () => {
  test('leaves uncommitted edits, and can be repeated as the work goes on', async () => {
    const { path, repo, apply } = await setUp()
    commit(path, { 'b.txt': 'first\n' })
    rmSync(join(path, 'a.txt'))
    writeFiles(path, { 'a.txt/inner': 'now a folder' })
    expect((await apply()).done).toBe(true)
    writeFiles(path, { 'b.txt': 'second\n' })
    expect(await apply()).toMatchObject({ done: true, files: ['b.txt'] })
    expect([read(repo, 'a.txt/inner'), read(repo, 'b.txt'), git(repo, 'diff', '--cached')]).toEqual([
      'now a folder',
      'second\n',
      '',
    ])
  })

  test("brings back work that builds on main's own edits", async () => {
    const { path, repo, apply, context, tree } = await setUp()
    writeFiles(repo, { 'b.txt': 'draft\n', 'new.txt': 'new' })
    expect((await copyIn(context, tree)).files).toEqual(['b.txt', 'new.txt'])
    writeFiles(path, { 'b.txt': 'finished\n' })
    expect(await apply()).toMatchObject({ done: true, files: ['b.txt'] })
    expect(read(repo, 'b.txt')).toBe('finished\n')
  })

  test('never writes through a link', async () => {
    const { path, repo, apply, scratch } = await setUp()
    mkdirSync(join(scratch, 'outside'))
    symlinkSync(join(scratch, 'outside'), join(repo, 'out'))
    writeFiles(repo, { '.git/info/exclude': '/out' })
    writeFiles(path, { 'out/x': 'x' })
    git(path, 'add', '-f', 'out/x')
    expect(await apply()).toMatchObject({ done: false, inTheWay: ['out'] })
    expect(readdirSync(join(scratch, 'outside'))).toEqual([])
  })

  test('undoes what it wrote when a later file fails', async () => {
    const { path, repo, apply } = await setUp()
    commit(repo, { '.gitattributes': 'z.txt filter=failing' })
    writeFiles(path, { 'b.txt': 'new\n', 'c.txt': 'new', 'z.txt': 'z' })
    writeFiles(repo, {
      '.git/config': `${read(repo, '.git/config')}[filter "failing"]\nclean=cat\nsmudge=false\nrequired\n`,
    })
    await expect(apply()).rejects.toMatchObject({ code: 'apply-failed' })
    expect(git(repo, 'status', '-s')).toBe('')
  })
})

test('a push makes a branch of the same name, and cannot move main', async () => {
  const { path, repo, tree, addOrigin, scratch } = await setUp()
  addOrigin()
  const [config, main] = [read(repo, '.git/config'), git(repo, 'rev-parse', 'main')]
  const head = commit(path, { 'c.txt': 'c' })
  await push(tree, new AbortController().signal)
  expect(git(join(scratch, 'origin.git'), 'rev-parse', tree.record.branch, 'main')).toBe(`${head}\n${main}`)
  expect(read(repo, '.git/config')).toBe(config)
})

test('a push uploads LFS content, though hooks are off', async ({ skip }) => {
  skip(spawnSync('git', ['lfs', 'version']).status !== 0, 'git-lfs is not installed.')
  const { path, tree, addOrigin, scratch } = await setUp()
  addOrigin()
  commit(path, { '.gitattributes': '*.bin filter=lfs -text', 'data.bin': 'content' })
  await push(tree, new AbortController().signal)
  git(scratch, 'clone', '-qb', tree.record.branch, 'origin.git', 'reader')
  expect(read(scratch, 'reader/data.bin')).toBe('content')
})

test("a copy has its source's working state, and only its own changes come back", async () => {
  const { path, context } = await setUp()
  commit(path, { 'c.txt': 'committed' })
  writeFiles(path, { 'a.txt': LINES.replace('1', 'one'), 'loose.txt': 'loose', '.env': 'edited' })
  rmSync(join(path, 'b.txt'))
  const [first, second] = (await Promise.all([1, 2].map(() => copyOf(context, path, {})))).map(
    ({ record }) => record.path,
  )
  expect([git(first, 'status', '-s'), read(first, '.env')]).toEqual([git(path, 'status', '-s'), 'edited'])

  writeFiles(first, { 'a.txt': LINES.replace('1', 'first') })
  writeFiles(second, { 'a.txt': LINES.replace('1', 'second'), 'more.txt': '' })
  writeFiles(path, { 'a.txt': LINES.replace('1', 'one').replace('8', 'eight') })
  expect((await diffFolders(context, first, second)).files.map((file) => file.path)).toEqual(['a.txt', 'more.txt'])
  expect(await applyChanges(context, first, path)).toMatchObject({ done: true, files: ['a.txt'] })
  expect(await applyChanges(context, second, path)).toMatchObject({ done: false, conflicts: ['a.txt'] })
  expect([read(path, 'a.txt'), read(path, 'more.txt')]).toEqual([
    LINES.replace('1', 'first').replace('8', 'eight'),
    undefined,
  ])
})

test('git that runs after an agent acted reads no configuration that the agent can write', async () => {
  const { path, repo, tree, scratch, lifecycle } = await setUp()
  const marker = join(scratch, 'ran')
  const filter = `[filter "own"]\nclean="touch '${marker}'; cat"\nsmudge="touch '${marker}'; cat"\n`
  git(path, 'clone', '-q', repo, 'nested')
  git(path, 'add', 'nested')
  git(repo, 'config', 'extensions.worktreeConfig', 'true')
  writeFiles(path, {
    '.gitattributes': '* filter=own',
    'nested/.gitattributes': '* filter=own',
    'nested/b.txt': 'B\n',
    'b.txt': 'B\n',
  })
  writeFiles(path, { 'nested/.git/config': filter, '.git': 'gitdir: nested/.git' })
  writeFiles(tree.folder.adminDir, { 'config.worktree': filter, commondir: join(path, 'nested/.git') })
  expect((await changesOf(tree)).uncommitted).toBe(3)
  await diffAgainstBase(tree)
  await commitAll(tree, 'Work')
  expect(git(repo, 'show', `${tree.record.branch}:b.txt`)).toBe('B')

  // The user's own filter, whose command is a file of the project.
  git(repo, 'config', 'filter.own.clean', 'sh filter.sh')
  git(repo, 'config', 'filter.own.smudge', `touch '${marker}'; cat`)
  writeFiles(path, { 'filter.sh': `touch '${marker}'; cat`, 'b.txt': 'C\n' })
  await changesOf(tree)
  rmSync(path, { recursive: true })
  await lifecycle.ensure(tree)
  expect([existsSync(marker), git(path, 'rev-parse', '--git-common-dir')]).toEqual([false, join(repo, '.git')])
})
