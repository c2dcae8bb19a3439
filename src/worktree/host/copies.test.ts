import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { git, writeFiles } from '../../../dev/driver/folders.ts'
import { runs } from '../../../tests/support/fuzz.ts'
import { commit, read, setUpWorktrees } from '../../../tests/support/worktrees.ts'
import { applyChanges, copyOf, diffFolders } from './copies.ts'
import { walk } from './disk.ts'
import { applyToProject, copyIn } from './home.ts'

/** Files of one size, so that only their content tells them apart, and names that are a file or a folder. */
const layout = fc.dictionary(
  fc.constantFrom('a', 'a/b', '-c 中', 'd/e', 'd/e/f', 'g'),
  fc.constantFrom('one', 'two', 'run', 'link'),
  { minKeys: 2 },
)

function lay(root: string, files: Record<string, string>) {
  for (const name of readdirSync(root)) if (name !== '.git') rmSync(join(root, name), { recursive: true })
  for (const [name, kind] of Object.entries(files)) {
    if (dirname(name) in files) continue
    mkdirSync(dirname(join(root, name)), { recursive: true })
    if (kind === 'link') symlinkSync('../nowhere', join(root, name))
    else writeFileSync(join(root, name), kind, { mode: kind === 'run' ? 0o755 : 0o644 })
  }
}

async function stateOf(root: string) {
  const files = {}
  for await (const [path, stats] of walk(root)) {
    const name = relative(root, path)
    if (stats.isDirectory() || name.startsWith('.git')) continue
    files[name] = stats.isSymbolicLink() ? readlinkSync(path) : [read(path), stats.mode & 0o100]
  }
  return { files, status: git(root, 'status', '-s', '-uall') }
}

test("a copy has its source's files and status, whatever replaced what", async () => {
  const { repo, context } = await setUpWorktrees()
  const property = fc.asyncProperty(layout, layout, async (committed, working) => {
    lay(repo, committed)
    git(repo, 'add', '-A')
    git(repo, 'commit', '-qm', 'Change', '--allow-empty')
    lay(repo, working)
    const { record } = await copyOf(context, repo, {})
    expect(await stateOf(record.path)).toEqual(await stateOf(repo))
  })
  await fc.assert(property, runs(8, 25))
})

test('refreshing a new index keeps what was staged, and yields to a running git', async () => {
  const { repo, context, settle } = await setUpWorktrees()
  const [quiet, staging, locked] = await Promise.all(
    [1, 2, 3].map(async () => (await copyOf(context, repo, {})).folder),
  )
  writeFiles(locked.adminDir, { 'index.lock': 'in use' })
  writeFiles(staging.path, { 'new.txt': '' })
  git(staging.path, 'add', 'new.txt')
  await settle()
  const second = (...path) => Math.floor(statSync(join(...path)).mtimeMs / 1000)
  expect(second(quiet.adminDir, 'index')).toBeGreaterThan(second(quiet.path, 'a.txt'))
  expect(git(staging.path, 'status', '-s')).toBe('A  new.txt')
  expect([quiet, staging].map(({ adminDir }) => existsSync(join(adminDir, 'index.lock')))).toEqual([false, false])
  expect(read(locked.adminDir, 'index.lock')).toBe('in use')
})

test('rules saved in another encoding are named as the cause of a missing file', async () => {
  const { repo, context } = await setUpWorktrees({ '.gitignore': '*.key' })
  // 中.key in GBK, then an ASCII rule.
  const rules = Buffer.from('\xd6\xd0.key\na.key\n', 'latin1')
  writeFiles(repo, { '.worktreeinclude': rules, '中.key': '1', 'a.key': '2' })
  const { record } = await copyOf(context, repo, {})
  expect(read(record.path, 'a.key')).toBe('2')
  expect(record.fileNotes).toMatchObject([{ en: expect.stringContaining('not valid UTF-8') }])
})

const IGNORED_SINCE = {
  'was staged by force': [(from) => git(from, 'add', '-f', 'keep.log'), () => {}, 'keep.log'],
  'is ignored there now': [() => {}, (own) => writeFiles(own, { '.gitignore': '*.log\n数据\n' }), '数据/rows.csv'],
  'is in a repository of its own there now': [() => {}, (own) => git(join(own, '数据'), 'init', '-q'), '数据/rows.csv'],
  'is no longer tracked there': [() => {}, (own) => git(own, 'rm', '-q', '--cached', 'old.log'), 'old.log'],
}

test.each(
  Object.keys(IGNORED_SINCE).flatMap((why) => [
    ['a copy', why],
    ['a worktree', why],
  ]),
)('applying %s does not delete a file that %s', async (kind, why) => {
  const [before, after, name] = IGNORED_SINCE[why]
  const { repo, context, claimed, lifecycle } = await setUpWorktrees({
    'a.txt': 'a\n',
    'gone.txt': '',
    'old.log': 'mine',
  })
  commit(repo, { '.gitignore': '*.log\n' })
  writeFiles(repo, { 'keep.log': 'mine', '数据/rows.csv': 'mine' })
  before(repo)
  const tree = kind === 'a copy' ? await copyOf(context, repo, {}) : await claimed()
  if (kind === 'a worktree') await copyIn(context, tree)
  const { path } = tree.record
  after(path)
  rmSync(join(path, 'gone.txt'))
  expect((await diffFolders(context, repo, path)).files.map((file) => file.path)).not.toContain(name)
  // The second time edits the same line, so it must count from the first.
  for (const text of ['first\n', 'second\n']) {
    await lifecycle.remove(tree, { force: true, reopen: true })
    await lifecycle.ensure(tree)
    writeFiles(path, { 'a.txt': text })
    const applying = kind === 'a copy' ? applyChanges(context, path, repo) : applyToProject(context, tree, false)
    expect(await applying).toMatchObject({ done: true })
    expect([name, 'a.txt', 'gone.txt'].map((file) => existsSync(join(repo, file)) && read(repo, file))).toEqual([
      'mine',
      text,
      false,
    ])
  }
})

test("applying does not erase the user's edits that the worktree was given and has only dropped", async () => {
  const { repo, context, claimed } = await setUpWorktrees({ 'a.txt': 'a', 'b.txt': 'b' })
  const tree = await claimed()
  writeFiles(repo, { 'a.txt': 'mine', 'notes.md': 'mine' })
  await copyIn(context, tree)
  git(tree.record.path, 'stash', '-qu')
  writeFiles(tree.record.path, { 'b.txt': 'theirs' })
  expect(await applyToProject(context, tree, false)).toMatchObject({ done: false, inTheWay: ['a.txt', 'notes.md'] })
  expect(['a.txt', 'notes.md', 'b.txt'].map((name) => read(repo, name))).toEqual(['mine', 'mine', 'b'])
  git(tree.record.path, 'stash', 'pop', '-q')
  expect(await applyToProject(context, tree, false)).toMatchObject({ done: true, files: ['b.txt'] })
})

test('copying in does not delete a file that the project has only stopped tracking', async () => {
  const { repo, context, claimed } = await setUpWorktrees({ 'local.cfg': 'mine' })
  const tree = await claimed()
  git(repo, 'rm', '-q', '--cached', 'local.cfg')
  writeFiles(repo, { '.gitignore': 'local.cfg' })
  expect(await copyIn(context, tree)).toMatchObject({ done: true, files: ['.gitignore'] })
  expect(await applyToProject(context, tree, false)).toMatchObject({ files: [], inTheWay: [] })
})

test('a restored copy has an included file whose ignore rule was never committed', async () => {
  const { repo, context, lifecycle } = await setUpWorktrees()
  writeFiles(repo, { '.gitignore': '.env', '.env': 'A=1' })
  const tree = await copyOf(context, repo, {})
  await lifecycle.remove(tree, { force: true, reopen: true })
  await lifecycle.ensure(tree)
  expect([read(tree.record.path, '.env'), tree.record.fileNotes]).toEqual(['A=1', []])
})
