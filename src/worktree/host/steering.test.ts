/** Git that we run outside the sandbox takes no address, and writes through no link, from what an agent can write. */
import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { git, makeRepo, writeFiles } from '../../../dev/driver/folders.ts'
import { commit, read, setUpWorktrees } from '../../../tests/support/worktrees.ts'
import { copyOf } from './copies.ts'
import { applyToProject, commitAll, mergeIntoBase } from './home.ts'

const merge = ({ context }, tree) => mergeIntoBase(context, tree, { squash: false, message: 'Work', preview: false })
const restore = async ({ lifecycle }, tree) => {
  await lifecycle.remove(tree, { force: true, reopen: true })
  await lifecycle.ensure(tree)
}

describe.skipIf(spawnSync('git', ['lfs', 'version']).status !== 0)('Git LFS', () => {
  const attributes = { '.gitattributes': '*.bin filter=lfs -text\n' }
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 9\n`

  /** A server that has nothing, and notes the first segment of each path that it is asked for. */
  async function mockServer() {
    const asked = new Set<string>()
    const server = createServer((request, response) => {
      asked.add(request.url.split('/')[1])
      response.writeHead(404).end()
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => server.close().closeAllConnections())
    return { asked, url: `http://127.0.0.1:${server.address().port}` }
  }

  test.each([
    ['a restore', restore],
    ['a copy', ({ context }, tree) => copyOf(context, tree.record.path, {})],
    ['an apply', ({ context }, tree) => expect(applyToProject(context, tree, false)).rejects.toThrow('smudge')],
    ['a merge', (world, tree) => expect(merge(world, tree)).rejects.toThrow('smudge')],
    [
      'the return of a deleted folder',
      ({ lifecycle }, tree) => (rmSync(tree.record.path, { recursive: true }), lifecycle.ensure(tree)),
    ],
  ])("asks only the project's server during %s", async (_name, act) => {
    const { asked, url } = await mockServer()
    const world = await setUpWorktrees({ ...attributes, '.lfsconfig': `[lfs]\nurl = ${url}/project\n` })
    const tree = await world.claimed()
    // A parallel checkout writes a plain file too late for LFS to see it, but a link at once.
    writeFiles(world.scratch, { 'agent.config': `[lfs]\nurl = ${url}/agent\n` })
    rmSync(join(tree.record.path, '.lfsconfig'))
    symlinkSync(join(world.scratch, 'agent.config'), join(tree.record.path, '.lfsconfig'))
    commit(tree.record.path, { 'lost.bin': pointer })
    await act(world, tree)
    expect([...asked]).toEqual(['project'])
  })

  test('stores a file whole, though the project has a short one of the same name', async () => {
    const world = await setUpWorktrees({ ...attributes, 'a.bin': 'short' })
    const tree = await world.claimed()
    const long = 'long '.repeat(50_000)
    writeFiles(tree.record.path, { 'a.bin': long })
    await applyToProject(world.context, tree, false)
    await commitAll(tree, 'Work')
    await restore(world, tree)
    expect([read(world.repo, 'a.bin'), read(tree.record.path, 'a.bin')]).toEqual([long, long])
  })

  test.each(['tmp', 'tmp/inner'])('tidies no folder that lfs/%s was linked to', async (name) => {
    const world = await setUpWorktrees({ ...attributes, 'a.bin': 'old' })
    const tree = await world.claimed()
    writeFiles(world.scratch, { 'outside/mine': 'mine' })
    utimesSync(join(world.scratch, 'outside/mine'), 1, 1)
    rmSync(join(world.repo, '.git/lfs', name), { recursive: true, force: true })
    symlinkSync(join(world.scratch, 'outside'), join(world.repo, '.git/lfs', name))
    writeFiles(tree.record.path, { 'a.bin': 'new' })
    await commitAll(tree, 'Work')
    expect(readdirSync(join(world.scratch, 'outside'))).toEqual(['mine'])
  })

  test("in a restored submodule asks only the address of the project's own copy", async () => {
    const { asked, url } = await mockServer()
    const world = await setUpWorktrees()
    const lib = makeRepo(join(world.repo, 'lib'), { ...attributes, 'lost.bin': pointer })
    git(lib, 'remote', 'add', 'origin', `${url}/project/lib.git`)
    const modules = (owner) => ({ '.gitmodules': `[submodule "lib"]\npath = lib\nurl = ${url}/${owner}/lib.git\n` })
    commit(world.repo, modules('project'))
    const tree = await world.claimed()
    commit(tree.record.path, modules('agent'))
    asked.clear()
    await restore(world, tree)
    expect([...asked]).toEqual(['project'])
  })
})

test("a submodule is never cloned from an agent's worktree inside the project", async () => {
  const world = await setUpWorktrees(undefined, { location: 'project' })
  const [other, tree] = [await world.claimed(), await world.claimed()]
  const { path } = tree.record
  const planted = `.dsh/worktrees/${other.record.branch}/planted`
  const pinned = git(makeRepo(join(world.repo, planted)), 'rev-parse', 'HEAD')
  mkdirSync(join(path, planted), { recursive: true })
  git(path, 'update-index', '--add', '--cacheinfo', `160000,${pinned},${planted}`)
  commit(path, { '.gitmodules': `[submodule "planted"]\npath = ${planted}\nurl = ./none\n` })
  const copy = await copyOf(world.context, path, {})
  expect(readdirSync(join(copy.record.path, planted))).toEqual([])
})

describe('a link among the refs and their logs is not written through', () => {
  async function setUp() {
    const world = await setUpWorktrees()
    const outside = join(world.scratch, 'outside')
    writeFiles(outside, { HEAD: 'mine\n' })
    onTestFinished(() => expect([readdirSync(outside), read(outside, 'HEAD')]).toEqual([['HEAD'], 'mine\n']))
    const link = (name, target = join(outside, 'HEAD')) => {
      const path = join(world.repo, '.git', name)
      rmSync(path, { recursive: true, force: true })
      mkdirSync(dirname(path), { recursive: true })
      symlinkSync(target, path)
    }
    return { world, outside, link }
  }

  test('by a first message, a copy, or a restore that makes the branch again', async () => {
    const { world, link } = await setUp()
    const tree = await world.reserve()
    const linkLog = async (branch) => link(`logs/refs/heads/${branch}`)
    await linkLog(tree.record.branch)
    await world.claimed(tree)
    await copyOf(world.context, world.repo, { meanwhile: linkLog })
    await world.lifecycle.remove(tree, { force: false, reopen: true })
    git(world.repo, 'branch', '-D', tree.record.branch)
    await linkLog(tree.record.branch)
    await world.lifecycle.ensure(tree)
    expect(git(tree.record.path, 'branch', '--show-current')).toBe(tree.record.branch)
  })

  test('by a commit, on a branch or detached', async () => {
    const { world, outside, link } = await setUp()
    const tree = await world.claimed()
    const { path, branch } = tree.record
    for (const [switchTo, ...linked] of [
      [`--no-guess ${branch}`, `logs/refs/heads/${branch}`],
      ['-c topic/HEAD', 'logs/refs/heads/topic', outside],
      ['--detach', `worktrees/${branch}/logs`, outside],
    ]) {
      git(path, 'switch', '-q', ...switchTo.split(' '))
      link(...linked)
      writeFiles(path, { 'a.txt': linked[0] })
      await commitAll(tree, 'Work')
      expect(git(path, 'status', '-s')).toBe('')
    }
  })

  test('by a restore that catches up with its branch', async () => {
    const { world, link } = await setUp()
    const tree = await world.claimed()
    const { path, branch } = tree.record
    writeFiles(path, { 'loose.txt': 'loose' })
    link(`worktrees/${branch}/logs/HEAD`)
    await world.lifecycle.remove(tree, { force: true, reopen: true })
    git(world.repo, 'branch', '-f', branch, commit(world.repo, { 'b.txt': 'b' }))
    await world.lifecycle.ensure(tree)
    expect(read(path, 'b.txt')).toBe('b')
  })

  test.each(['main', '--detach'])('by a merge, with the project on %s', async (place) => {
    const { world, link } = await setUp()
    const tree = await world.claimed()
    const tip = commit(tree.record.path, { 'b.txt': 'b' })
    git(world.repo, 'switch', '-q', place)
    link('logs/refs/heads/main')
    await merge(world, tree)
    expect(git(world.repo, 'rev-parse', 'main')).toBe(tip)
  })

  test('by a merge into a base that was made another name for a branch', async () => {
    const { world, link } = await setUp()
    const tree = await world.claimed()
    commit(tree.record.path, { 'b.txt': 'b' })
    git(world.repo, 'switch', '-qc', 'other')
    git(world.repo, 'symbolic-ref', 'refs/heads/main', 'refs/heads/other')
    link('logs/refs/heads/other')
    await expect(merge(world, tree)).rejects.toThrow('another name')
    expect(git(world.repo, 'status', '-s')).toBe('')
  })
})
