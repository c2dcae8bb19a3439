import { chmodSync, existsSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { git, makeRepo, writeFiles } from '../../../dev/driver/folders.ts'
import { until } from '../../../dev/driver/until.ts'
import { commit, read, setUpWorktrees } from '../../../tests/support/worktrees.ts'
import { dirtyPaths } from './git/folder.ts'
import { resolveUrl } from './git/submodules.ts'
import { describe as recordOf } from './trees.ts'

async function withOrigin(files?) {
  const world = await setUpWorktrees(files)
  const colleague = world.addOrigin()
  const pushed = (changed) => {
    const sha = commit(colleague, changed)
    git(colleague, 'push', '-q')
    return sha
  }
  return Object.assign(world, { colleague, pushed })
}

async function spare(world) {
  const tree = await world.reserve()
  world.lifecycle.warm(tree, true)
  await until('the spare checkout', () => tree.record.state === 'spare' && !tree.progress)
  return tree
}

describe('the base', () => {
  test('is the remote tip, which a clean main follows; the branch tracks nothing', async () => {
    const world = await withOrigin()
    const config = read(world.repo, '.git/config')
    const tip = world.pushed({ 'b.txt': 'b\n' })
    const tree = await world.claimed()
    await world.settle()
    expect(read(world.repo, '.git/logs/HEAD').trimEnd().split('\n')).toHaveLength(2)
    expect(recordOf(tree)).toMatchObject({ baseBranch: 'main', baseSha: tip, mainUpdated: true, note: null })
    expect([read(tree.record.path, 'b.txt'), read(world.repo, 'b.txt')]).toEqual(['b\n', 'b\n'])
    expect(git(tree.record.path, 'status', '-sb')).toBe(`## ${tree.record.branch}`)
    expect(read(world.repo, '.git/config')).toBe(config)
  })

  test.each([
    ['is dirty', (world) => writeFiles(world.repo, { 'a.txt': 'edited' })],
    ['has a running chat', (world) => world.busy.push({ by: 'chat' })],
    [
      'has an ignored file in the way',
      (world) => writeFiles(world.repo, { '.git/info/exclude': 'b.txt', 'b.txt': 'x' }),
    ],
  ])('leaves a main checkout alone that %s', async (_name, arrange) => {
    const world = await withOrigin()
    arrange(world)
    const state = () => [git(world.repo, 'rev-parse', 'HEAD'), read(world.repo, 'a.txt'), read(world.repo, 'b.txt')]
    const before = state()
    const tip = world.pushed({ 'b.txt': 'b\n' })
    const tree = await world.claimed()
    await world.settle()
    expect(tree.record).toMatchObject({ baseSha: tip, mainUpdated: false })
    expect(state()).toEqual(before)
  })

  test.each([false, true])('moves a main that the project is not on (checked out elsewhere: %s)', async (elsewhere) => {
    const world = await withOrigin()
    git(world.repo, 'switch', '-qc', 'feature')
    if (elsewhere) git(world.repo, 'worktree', 'add', '-q', join(world.scratch, 'other'), 'main')
    const tip = world.pushed({ 'b.txt': 'b\n' })
    await world.claimed()
    await world.settle()
    expect(git(world.repo, 'rev-parse', 'main')).toBe(tip)
    expect([read(world.repo, 'b.txt'), read(world.scratch, 'other/b.txt')]).toEqual([
      undefined,
      elsewhere ? 'b\n' : undefined,
    ])
  })

  test('is the local branch when that is ahead, and the remote with a note when they have diverged', async () => {
    const world = await withOrigin()
    const local = commit(world.repo, { 'mine.txt': 'mine' })
    expect((await world.claimed()).record.baseSha).toBe(local)
    const tip = world.pushed({ 'b.txt': 'b\n' })
    expect(recordOf(await world.claimed())).toMatchObject({ baseSha: tip, note: expect.stringContaining('diverged') })
    await world.settle()
    expect(git(world.repo, 'rev-parse', 'main')).toBe(local)
  })

  test.each([
    ['is gone', undefined, 'does not appear'],
    ['hangs', () => {}, 'did not finish'],
    [
      'asks for a password',
      (_request, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end(),
      'Username',
    ],
  ])('is the last known tip, with a note, when the remote %s', async (_name, handler, cause) => {
    const world = await withOrigin()
    renameSync(join(world.scratch, 'origin.git'), join(world.scratch, 'gone.git'))
    if (handler) {
      const server = createServer(handler).listen(0, '127.0.0.1')
      await once(server, 'listening')
      onTestFinished(() => server.close().closeAllConnections())
      git(world.repo, 'remote', 'set-url', 'origin', `http://127.0.0.1:${server.address().port}/repo`)
      git(world.repo, 'config', 'remote.origin.proxy', '')
    }
    if (cause === 'did not finish') world.settings.fetchTimeoutMs = 300
    const { note, baseSha } = recordOf(await world.claimed())
    expect(baseSha).toBe(git(world.repo, 'rev-parse', 'origin/main'))
    expect(note).toMatch(new RegExp(`last known tip.*${cause}`))
  })

  test("falls back from main to master, the remote's default, then the current branch", async () => {
    const world = await setUpWorktrees()
    const base = async () => (await world.claimed()).record.baseBranch
    git(world.repo, 'branch', '-m', 'trunk')
    expect(await base()).toBe('trunk')
    const colleague = world.addOrigin()
    git(world.repo, 'remote', 'set-head', 'origin', 'trunk')
    git(world.repo, 'switch', '-qc', 'feature')
    expect(await base()).toBe('trunk')
    git(world.repo, 'branch', 'master')
    expect(await base()).toBe('master')
    git(colleague, 'push', '-q', 'origin', 'HEAD:release/1')
    world.settings.baseBranch = 'release/1'
    expect(await base()).toBe('release/1')
  })
})

describe('the spare checkout', () => {
  test('passes to the newest blank chat, and catches up with what was pushed before that opened', async () => {
    const world = await withOrigin()
    const first = await spare(world)
    const { ino } = statSync(join(first.record.path, 'a.txt'))
    const tip = world.pushed({ 'b.txt': 'b\n' })
    const second = await world.claimed(await spare(world))
    expect([first.record.state, readdirSync(first.record.path)]).toEqual(['reserved', []])
    expect([statSync(join(second.record.path, 'a.txt')).ino, second.record.baseSha]).toEqual([ino, tip])
    expect(git(second.record.path, 'status', '--porcelain')).toBe('')
    expect(read((await world.claimed(first)).record.path, 'b.txt')).toBe('b\n')
  })

  test.each(['a.txt', 'new.txt', '.env', 'ignored/x'])('is claimed by a change to %s', async (path) => {
    const world = await setUpWorktrees({ 'a.txt': 'a', '.gitignore': '.env\nignored\n' })
    writeFiles(world.repo, { '.env': 'A=1' })
    const tree = await spare(world)
    await until('the clock to move on', () => Date.now() > tree.record.filledAt + 20)
    writeFiles(tree.record.path, { [path]: 'mine' })
    await spare(world)
    expect([git(tree.record.path, 'branch', '--show-current'), read(tree.record.path, path)]).toEqual([
      tree.record.branch,
      'mine',
    ])
  })

  test('catches up with a commit made while the user typed', async () => {
    const world = await setUpWorktrees()
    const tree = await spare(world)
    const tip = commit(world.repo, { 'b.txt': 'b\n' })
    const { path } = (await world.claimed(tree)).record
    expect([git(path, 'rev-parse', 'HEAD'), read(path, 'b.txt')]).toEqual([tip, 'b\n'])
  })

  test.each([
    [59, false],
    [61, true],
  ])('after a fetch %i s ago, is fetched again: %s', async (seconds, again) => {
    const world = await withOrigin()
    const tree = await world.reserve()
    const now = Date.now()
    vi.useFakeTimers({ toFake: ['Date'], now })
    onTestFinished(() => void vi.useRealTimers())
    await world.lifecycle.stock(tree)
    await world.settle()
    const [before, after] = [tree.record.baseSha, world.pushed({ 'b.txt': 'b\n' })]
    vi.setSystemTime(now + seconds * 1000)
    expect((await world.claimed(tree)).record.baseSha).toBe(again ? after : before)
  })

  test.each([false, true])('goes after half an hour unless it was changed (changed: %s)', async (changed) => {
    const world = await setUpWorktrees()
    const tree = await world.reserve()
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    onTestFinished(() => void vi.useRealTimers())
    await world.lifecycle.stock(tree)
    if (changed) writeFiles(tree.record.path, { 'a.txt': 'mine' })
    const after = (minutes) => (vi.advanceTimersByTime(minutes * 60_000), world.settle())
    await after(29)
    expect(tree.record.state).toBe('spare')
    await after(1)
    expect([
      read(tree.record.path, 'a.txt'),
      git(world.repo, 'branch', '--list', 'dsh-*') !== '',
      existsSync(tree.folder.adminDir),
    ]).toEqual([changed ? 'mine' : undefined, changed, changed])
  })

  test('is made again if someone deletes it', async () => {
    const world = await setUpWorktrees()
    const tree = await spare(world)
    rmSync(tree.record.path, { recursive: true })
    expect(read((await world.claimed(tree)).record.path, 'a.txt')).toBe('a\n')
  })

  test('is put right after a crash while it moved, or while it got its branch', async () => {
    const world = await setUpWorktrees()
    const moving = await spare(world)
    await world.context.trees.update(moving, { state: 'moving' })
    const branched = await spare(world)
    git(world.repo, 'branch', branched.record.branch)
    await world.restart()
    expect(readdirSync(moving.record.path)).toEqual([])
    expect(world.context.trees.get(branched.record.branch).record.state).toBe('claimed')
    expect(git(branched.record.path, 'branch', '--show-current')).toBe(branched.record.branch)
    expect(git(world.repo, 'worktree', 'list').split('\n')).toHaveLength(2)
  })
})

describe('what comes with the checkout', () => {
  const ignoring = { '.gitignore': '.env*\n*.pem\nnode_modules\nsecrets/\n', 'app/a.txt': 'a' }
  const ignored = {
    '.env': '1',
    'app/.env.local': '2',
    'only/.env': '3',
    'k.pem': '4',
    'secrets/a/b.pem': '5',
    'secrets/c': '6',
    'node_modules/p/.env': '7',
  }
  const present = (path) => Object.keys(ignored).filter((name) => existsSync(join(path, name)))

  test('is every .env file by default, with its mode and as it is at the first message', async () => {
    const world = await setUpWorktrees(ignoring)
    writeFiles(world.repo, ignored)
    writeFiles(world.scratch, { 'shared.env': 'linked' })
    symlinkSync('../shared.env', join(world.repo, '.env.linked'))
    chmodSync(join(world.repo, '.env'), 0o640)
    const tree = await spare(world)
    writeFiles(world.repo, { 'app/.env.local': 'later' })
    const { path } = (await world.claimed(tree)).record
    expect(present(path)).toEqual(['.env', 'app/.env.local', 'only/.env'])
    expect([
      statSync(join(path, '.env')).mode & 0o777,
      read(path, 'app/.env.local'),
      read(path, '.env.linked'),
    ]).toEqual([0o640, 'later', 'linked'])
  })

  test.each(['*.pem\n!/k.pem\n/app/.env*\n', '\uFEFF*.pem\r\n# Keys\r\n!/k.pem\r\n/app/.env*  '])(
    'is what .worktreeinclude names: %j',
    async (rules) => {
      const world = await setUpWorktrees(ignoring)
      writeFiles(world.repo, { ...ignored, '.worktreeinclude': rules })
      expect(present((await world.claimed()).record.path)).toEqual(['app/.env.local', 'secrets/a/b.pem'])
    },
  )

  test('lacks a file that cannot be copied, and says so', async () => {
    const world = await setUpWorktrees(ignoring)
    symlinkSync('nowhere', join(world.repo, '.env'))
    expect(recordOf(await world.claimed()).note).toContain('.env was not copied')
  })

  test('has nested submodules at their pinned commits, or says why not', async () => {
    const world = await setUpWorktrees()
    const local = ['-c', 'protocol.file.allow=always']
    const add = (parent, url, path) => (git(parent, ...local, 'submodule', 'add', '-q', url, path), commit(parent, {}))
    const lib = makeRepo(join(world.scratch, 'lib'), { 'lib.txt': 'pinned' })
    add(lib, makeRepo(join(world.scratch, 'inner'), { 'inner.txt': 'inner' }), 'inner')
    add(world.repo, lib, 'vendor/lib')
    add(world.repo, lib, 'absent')
    git(world.repo, ...local, 'submodule', 'update', '-q', '--init', '--recursive')
    git(world.repo, 'submodule', 'deinit', '-f', 'absent')
    commit(join(world.repo, 'vendor/lib'), { 'lib.txt': 'newer' })
    const config = read(world.repo, '.git/config')
    const tree = await world.claimed()
    const { path } = tree.record
    expect([read(path, 'vendor/lib/lib.txt'), read(path, 'vendor/lib/inner/inner.txt')]).toEqual(['pinned', 'inner'])
    expect(recordOf(tree).note).toMatch(/^The submodule absent is empty/)
    expect([git(path, 'status', '--porcelain'), read(world.repo, '.git/config')]).toEqual(['', config])

    await world.lifecycle.remove(tree, { force: false, reopen: true })
    await world.lifecycle.ensure(tree)
    await until('the clock to move on', () => Date.now() > tree.record.filledAt + 20)
    writeFiles(path, { 'vendor/lib/inner/inner.txt': 'edited' })
    await expect(world.lifecycle.remove(tree, { force: false, reopen: true })).rejects.toThrow('vendor/lib')
    await world.lifecycle.remove(tree, { force: true, reopen: true })
    await world.lifecycle.ensure(tree)
    expect(read(path, 'vendor/lib/inner/inner.txt')).toBe('edited')
  })

  test.each([
    ['https://host/a/b.git', '../c.git', 'https://host/a/c.git'],
    ['git@host:a/b', '../../c/d', 'git@host:c/d'],
    ['/srv/a/', './b', '/srv/a/b'],
  ])('resolves a submodule of %s at %s', (parent, url, resolved) => expect(resolveUrl(parent, url)).toBe(resolved))

  test('flags LFS files that are only pointers', async () => {
    const world = await setUpWorktrees()
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 9\n`
    commit(world.repo, { '.gitattributes': '*.bin filter=lfs -text\n', 'lost.bin': pointer, 'here.bin': 'content' })
    const tree = await world.claimed()
    expect(recordOf(tree).note).toContain('1 file(s), such as lost.bin')
    expect([read(tree.record.path, 'here.bin'), git(tree.record.path, 'status', '--porcelain')]).toEqual([
      'content',
      '',
    ])
  })

  test('in the project, is excluded once and leaves its status clean', async () => {
    const world = await setUpWorktrees({ '.gitignore': '.env' }, { location: 'project' })
    writeFiles(world.repo, { '.git/info/exclude': 'no-newline', '.env': '1', '.worktreeinclude': '.env' })
    await world.claimed()
    const { path, branch } = (await world.claimed()).record
    expect([path, readdirSync(path)]).toEqual([
      join(world.repo, '.dsh/worktrees', branch),
      ['.env', '.git', '.gitignore'],
    ])
    expect(read(world.repo, '.git/info/exclude')).toBe('no-newline\n/.dsh/worktrees/\n')
    expect(git(world.repo, 'status', '--porcelain')).toBe('?? .worktreeinclude')
  })
})

test('a project that is itself a linked worktree gets worktrees of the same repository', async () => {
  const world = await setUpWorktrees()
  git(world.repo, 'worktree', 'add', '-qb', 'side', join(world.scratch, 'side'))
  const tree = await world.claimed(await world.reserve(join(world.scratch, 'side')))
  expect(git(tree.record.path, 'status', '-sb')).toBe(`## ${tree.record.branch}`)
  expect(git(join(world.scratch, 'side'), 'status', '-sb')).toBe('## side')
})

test('a folder with nothing committed in it is refused, with the reason', async () => {
  const world = await setUpWorktrees()
  writeFiles(world.repo, { 'loose/x': '' })
  await expect(world.reserve(join(world.repo, 'loose'))).rejects.toMatchObject({ code: 'not-tracked' })
})

test.each([
  ['a split index', ['config', 'core.splitIndex', 'true']],
  ['a sparse checkout', ['sparse-checkout', 'set', 'in']],
  ['CRLF conversion', ['config', 'core.autocrlf', 'true']],
])('a repository with %s gets a clean worktree whose changes are seen', async (_name, args) => {
  const world = await setUpWorktrees({ 'in/a.txt': 'a\n', 'out/b.txt': 'b\n' })
  git(world.repo, ...args)
  const { folder } = await world.claimed()
  expect([git(folder.path, 'status', '-s'), await dirtyPaths(folder)]).toEqual(['', []])
  writeFiles(folder.path, { 'in/new.txt': 'new' })
  git(folder.path, 'add', 'in')
  expect(await dirtyPaths(folder)).toEqual(['in/new.txt'])
})

test('the branch is made only once its chat is on disk', async () => {
  const world = await setUpWorktrees()
  const tree = await world.reserve()
  const saved = Promise.withResolvers<void>()
  world.context.saveChat = () => saved.promise
  const ready = world.lifecycle.ensure(tree)
  await expect.poll(() => tree.record.state, { timeout: 20_000 }).toBe('spare')
  const early = await Promise.race([ready.then(() => 'made'), new Promise((resolve) => setTimeout(resolve, 300))])
  expect([early, git(world.repo, 'branch', '--list', 'dsh-*')]).toEqual([undefined, ''])
  saved.resolve()
  await ready
  expect(git(world.repo, 'branch', '--list', 'dsh-*')).toContain(tree.record.branch)
})
