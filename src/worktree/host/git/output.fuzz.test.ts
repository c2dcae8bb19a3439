/** What we read from real git's output is what was put in, whatever the names. */
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { parsePatch } from 'diff'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { git, makeRepo, writeFiles } from '../../../../dev/driver/folders.ts'
import { fileName, filesOf, inScratch } from '../../../../tests/support/file-names.ts'
import { runs } from '../../../../tests/support/fuzz.ts'
import { commit, read } from '../../../../tests/support/worktrees.ts'
import { gitSettings } from '../../../platform/host/git.ts'
import { chooseBase, plainTip, readRefs } from './base.ts'
import { dirtyPaths, mainFolder, snapshot, unwatchedPaths } from './folder.ts'
import { diff, mergeCommits, patch } from './merge.ts'
import { inRepo, locate } from './repo.ts'
import { fillSubmodules, resolveUrl } from './submodules.ts'

const check = <T>(input: fc.Arbitrary<T>, count: number, job: (scratch: string, value: T) => Promise<void>) =>
  fc.assert(
    fc.asyncProperty(input, (value) => inScratch((scratch) => job(scratch, value))),
    runs(count, 30),
  )
const filled = (names, content) => Object.fromEntries(names.map((name) => [name, content]))

test('changed files, their line counts and their patches', () =>
  check(filesOf(fc.constantFrom('added', 'modified', 'deleted')), 3, async (root, files) => {
    const names = Object.keys(files).sort()
    const having = (...statuses) => names.filter((name) => statuses.includes(files[name]))
    const repo = await locate(makeRepo(root, { keep: '', ...filled(having('modified', 'deleted'), 'old\n') }))
    writeFiles(root, filled(having('added', 'modified'), '@@ new\r\n-- new\n'))
    for (const name of having('deleted')) rmSync(join(root, name))
    expect(await dirtyPaths(mainFolder(repo))).toEqual(names)
    const { from, to, files: changes } = await diff(repo, 'HEAD', await snapshot(mainFolder(repo)))
    expect(Object.fromEntries(changes.map(({ path, status }) => [path, status]))).toEqual(files)
    for (const { path, status, lines } of changes) {
      expect(lines).toEqual({ added: status === 'deleted' ? 0 : 2, deleted: status === 'added' ? 0 : 1 })
      const patches = parsePatch((await patch(repo, from, to, path)).text)
      expect(patches.map(({ hunks }) => hunks[0].lines.length)).toEqual([lines.added + lines.deleted])
    }
  }))

test('conflicts, and files that git was told not to look at', () =>
  check(filesOf(fc.boolean()), 3, async (root, files) => {
    const chosen = Object.keys(files).filter((name) => files[name])
    const repo = await locate(makeRepo(root, { keep: '', ...filled(Object.keys(files), 'old') }))
    const theirs = commit(root, filled(Object.keys(files), 'theirs'))
    git(root, 'reset', '-q', '--hard', 'HEAD~')
    const ours = commit(root, { keep: 'ours', ...filled(chosen, 'ours') })
    expect((await mergeCommits(repo, ours, theirs)).conflicts.sort()).toEqual(chosen.sort())
    git(root, 'update-index', '--assume-unchanged', '--', ...chosen)
    const { hidden, submodules } = await unwatchedPaths(mainFolder(repo))
    expect([hidden.sort(), submodules]).toEqual([chosen, []])
  }))

test('branches, remotes and upstreams, in a project of any name', () => {
  const unit = fc.constantFrom('a', '中', '😀', '\u2028', '\u00a0', '"', '%00', '$&', '{', '=', 'refs/heads/x', '/y')
  const ref = fc.string({ unit, maxLength: 4 }).map((rest) => `n${rest}`)
  return check(fc.tuple(fileName, ref, ref, ref), 3, async (scratch, [folder, branch, remote, theirs]) => {
    const root = makeRepo(join(scratch, folder.replaceAll('\n', '_')))
    git(root, 'branch', '-m', branch)
    git(root, 'remote', 'add', remote, join(scratch, 'none'))
    git(root, 'update-ref', `refs/remotes/${remote}/${theirs}`, 'HEAD')
    git(root, 'branch', '-u', `refs/remotes/${remote}/${theirs}`)
    const refs = await readRefs(await locate(root))
    const base = { branch, upstream: { remote, branch: theirs } }
    expect([chooseBase(refs, ''), plainTip(refs, base)]).toEqual([base, git(root, 'rev-parse', 'HEAD')])
  })
})

test('a project whose path holds a line break is refused', () =>
  inScratch((scratch) => expect(locate(makeRepo(join(scratch, 'a\nb')))).rejects.toThrow('line break')))

test('settings', () =>
  check(fc.array(fileName, { maxLength: 5 }), 3, async (root, values) => {
    const repo = await locate(makeRepo(root))
    const settings = values.map((value, at) => [`own.${value.replaceAll('\n', '')}.key${at}`, `x${value}x`])
    // Git does not quote a carriage return that it writes, and reads it back as a space.
    const written = settings.filter(([, value]) => !value.includes('\r'))
    for (const [key, value] of written) git(root, 'config', key, value)
    expect(await gitSettings(['--get-regexp', '^own'], inRepo(repo, { allow: [1] }))).toEqual(new Map(written))
  }))

test('submodules', () =>
  check(fc.tuple(fileName, fileName), 3, async (scratch, names) => {
    const [name, path] = names.map((each) => each.replace(/[\r\n]/g, '_'))
    const root = makeRepo(join(scratch, 'project'))
    makeRepo(join(root, path), { inner: 'inner' })
    writeFiles(root, { '.gitmodules': '\uFEFF# As Windows saves it\r\n' })
    git(root, 'config', '-f', '.gitmodules', '--', `submodule.${name}.path`, path)
    const head = commit(root, {})
    git(root, 'worktree', 'add', '-q', '--detach', '../tree')
    const options = { timeoutMs: 20_000, trusted: false }
    expect(await fillSubmodules(await locate(root), head, join(scratch, 'tree'), options)).toEqual([])
    expect(read(scratch, 'tree', path, 'inner')).toBe('inner')
  }))

test("a submodule's relative address is resolved as git resolves it", () => {
  const parent = fc.tuple(fc.constantFrom('https://host:1/', 'git@host:', 'host:/', '/'), fc.constantFrom('', '/'))
  const steps = fc.array(fc.constantFrom('./', '../'), { minLength: 1, maxLength: 3 })
  return check(fc.tuple(parent, steps, fc.constantFrom('x', 'x/y.git', '..x')), 3, async (root, [ends, up, rest]) => {
    const [origin, url] = [ends.join('a/b/c.git'), up.join('') + rest]
    const head = git(makeRepo(root, { '.gitmodules': `[submodule "m"]\npath = m\nurl = ${url}` }), 'rev-parse', 'HEAD')
    git(root, 'update-index', '--add', '--cacheinfo', `160000,${head},m`)
    git(root, 'remote', 'add', 'origin', origin)
    git(root, 'submodule', 'init')
    expect(resolveUrl(origin, url)).toBe(git(root, 'config', 'submodule.m.url'))
  })
})
