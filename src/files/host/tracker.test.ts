import { execSync } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { git, makeRepo, writeFiles } from '../../../dev/driver/folders.ts'
import { setUp } from '../../../tests/support/tracker.ts'
import { Tree } from './tree.ts'

describe('the list', () => {
  test('leaves out what the user did before and between turns, and the agent’s scratch files', async () => {
    const { sh, turn, rows, revert, read } = await setUp({ 'a.txt': 'committed\n' })
    sh('echo dirty > a.txt; echo mine > mine.txt')
    await turn('echo agent >> a.txt; touch keep.txt scratch; rm scratch')
    sh('echo more >> mine.txt; echo new > between.txt')
    await turn('true')
    expect(await rows()).toEqual(['modified a.txt'])
    await revert()
    expect(read('a.txt')).toBe('dirty\n')
  })

  test('a baseline that meets a write takes neither its staging file nor its result for the earlier state', async () => {
    const { folder, tracker, prepared, agent, sh, rows, revert, read } = await setUp({ 'a.txt': 'old' })
    await tracker.turnStarted('a', 1, 10)
    // This shell outlives its turn, so the next turn's write counts as following one.
    await tracker.running({ chat: 'a', tool: 'bash' })
    await tracker.turnEnded('a')
    const { promise, resolve } = Promise.withResolvers<void>()
    prepared.promise = promise
    await tracker.turnStarted('a', 2, 20)
    await agent('a').write('a.txt', 'new')
    const finish = await tracker.writing({ chat: 'a', tool: 'write' }, join(folder, 'plan.md'))
    sh('echo plan > plan.staged')
    resolve()
    await agent('a').shell('mv plan.staged plan.md')
    await finish(true)
    await tracker.turnEnded('a')
    expect(await rows()).toEqual(['added plan.md', 'modified a.txt'])
    await revert()
    expect(read('a.txt')).toBe('old')
  })

  test('keeps a shell’s change to a file that a tool writes during the scan', async () => {
    const { turn, plan, revert, read } = await setUp({ 'a.txt': 'old' })
    await turn(async ({ shell, write }) => {
      const { promise: written, resolve } = Promise.withResolvers<void>()
      const scan = vi.spyOn(Tree.prototype, 'differing').mockImplementationOnce(async function (this: Tree) {
        scan.mockRestore()
        await write('a.txt', 'tool').then(resolve)
        return this.differing()
      })
      await shell('echo shell > a.txt')
      await written
    })
    expect(await plan()).toMatchObject([{ name: 'a.txt', seen: true, changedSince: false }])
    await revert()
    expect(read('a.txt')).toBe('old')
  })

  test('keeps changes that the agent commits, and names of any shape', async () => {
    const names = ['-dash', 'a "b"', '中文/{{x}}.txt', 'line\nbreak', ':(glob)*', 'back\\slash']
    const { turn, rows, revert, read } = await setUp(Object.fromEntries(names.map((name) => [name, 'old'])))
    await turn(
      `git ls-files -z | grep -zv keep | xargs -0 sed -i s/old/new/ -- && git -c user.name=a -c user.email=a@b commit -qam x`,
    )
    await turn('true')
    expect(await rows()).toEqual(names.map((name) => `modified ${name}`).sort())
    await revert()
    expect(names.map(read)).toEqual(names.map(() => 'old'))
  })

  test('gives a tool’s write to its own chat only, when two share a folder', async () => {
    const { turn, rows } = await setUp()
    await turn(async (a) => {
      await a.shell('echo 1 > of-a.txt')
      await turn((b) => b.write('of-b.txt', 'b'), 'b')
    })
    expect([await rows('a'), await rows('b')]).toEqual([['added of-a.txt'], ['added of-b.txt']])
  })

  test('a fork, or a promoted side chat, starts with the turns that it inherited', async () => {
    const { turn, rows } = await setUp()
    await turn('touch first')
    await turn('touch second')
    expect([await rows('fork'), await rows('promoted')]).toEqual([['added first'], ['added first']])
  })

  test('stays within a chat’s subfolder, and enters submodules and nested repositories', async () => {
    const { turn, rows, revert, read } = await setUp({ 'app/a.txt': 'a' }, (repo, scratch) => {
      const lib = makeRepo(join(scratch, 'lib'), { 'l.txt': 'l' })
      git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', lib, 'app/lib')
      makeRepo(join(repo, 'app/nested'), { 'n.txt': 'n', 'same.txt': 's' })
      return join(repo, 'app')
    })
    await turn('echo x | tee -a a.txt ../keep.txt lib/l.txt nested/n.txt; git init -q new; touch new/file')
    expect(await rows()).toEqual(['added new/file', 'modified a.txt', 'modified lib/l.txt', 'modified nested/n.txt'])
    await revert()
    expect(['a.txt', 'lib/l.txt', 'nested/n.txt'].map(read)).toEqual(['a', 'l', 'n'])
  })

  test('an ignored file is listed only once a tool writes it, and is never taken for new', async () => {
    const { sh, turn, rows, revert, read } = await setUp({ '.gitignore': '*.env\n' })
    sh('echo secret | tee a.env b.env c.env; sleep 0.05')
    await turn(async ({ shell, write }) => {
      await shell('touch built.env')
      await write('a.env', 'agent')
      await shell('rm built.env; echo x >> c.env; : > .gitignore')
    })
    expect(await rows()).toEqual(['modified .gitignore', 'modified a.env', 'modified c.env'])
    expect((await revert()).failed.map(({ name }) => name)).toEqual(['c.env'])
    expect(['a.env', 'b.env', 'c.env'].map(read)).toEqual(['secret\n', 'secret\n', 'secret\nx\n'])
  })

  test.each([
    ['a rule that ignored itself is removed', 'rm data/.gitignore', 'data/rows'],
    ['an ignored file is renamed', 'mv notes.local notes.md', 'notes.md'],
    ['its folder is renamed', 'mv app web', 'web/.env'],
    ['it is moved in from outside', 'mv ../outside.txt inside.txt', 'inside.txt'],
  ])('a revert keeps the only copy of a file when %s', async (_name, command, name) => {
    const { sh, turn, revert, read } = await setUp({ '.gitignore': '*.local\n/app/.env\n', 'app/a': 'a', b: 'b' })
    sh('mkdir data; echo "*" > data/.gitignore; echo mine | tee data/rows notes.local app/.env ../outside.txt')
    sh('sleep 0.05')
    await turn(`${command}; mv b c; echo more >> c`)
    const { done, failed } = await revert()
    expect(failed).toMatchObject([{ name }])
    expect(done).toEqual(expect.arrayContaining(['b', 'c']))
    expect([name, 'app/a', 'b'].map(read)).toEqual(['mine\n', 'a', 'b'])
  })

  test('a file that a shell makes and a tool writes before the next scan is new', async () => {
    const { turn, rows } = await setUp()
    await turn(async ({ shell, write }) => {
      await shell('echo first > made.txt')
      await write('made.txt', 'second')
    })
    expect(await rows()).toEqual(['added made.txt'])
  })

  test("a shell's deletions come before its writes, though the disk's clock lags", async () => {
    const { tracker, turn } = await setUp({ 'z.txt': 'z' })
    await turn(async ({ shell }) => {
      const now = Date.now
      const ahead = vi.spyOn(Date, 'now').mockImplementation(() => now() + 15)
      await shell('rm z.txt; touch a.txt').finally(() => ahead.mockRestore())
    })
    expect((await tracker.list('a')).rows.map(({ name }) => name)).toEqual(['z.txt', 'a.txt'])
  })

  test("a file that the repository's own core.excludesFile ignores is not listed", async () => {
    const { turn, rows } = await setUp({}, (repo) => {
      writeFiles(repo, { '.git/own rules': '.env' })
      git(repo, 'config', 'core.excludesFile', join(repo, '.git/own rules'))
      return repo
    })
    await turn('touch .env new.txt')
    expect(await rows()).toEqual(['added new.txt'])
  })

  test('outside git, and in a home folder under git, only files that tools wrote are followed', async () => {
    const { repo, tracker, turn, rows } = await setUp({}, (home) => home)
    vi.stubEnv('HOME', repo)
    onTestFinished(() => void vi.unstubAllEnvs())
    await turn(({ write }) => write('a.txt', 'a'))
    await turn('touch other.txt; rm a.txt')
    expect([await rows(), (await tracker.list('a')).coverage]).toEqual([['deleted a.txt'], 'tools'])
  })

  test('a damaged index leaves tool writes listed, and says why nothing else is', async () => {
    const { sh, tracker, turn, rows } = await setUp({}, (repo) => repo)
    sh('echo junk > .git/index')
    await turn(({ write }) => write('a.txt', 'a'))
    expect([await rows(), (await tracker.list('a')).problem?.en]).toEqual([
      ['added a.txt'],
      expect.stringContaining('index'),
    ])
  })

  test('touches nothing in the user’s repository, and follows no configuration or pointer in it', async () => {
    const { scratch, repo, folder, turn, rows, revert, read } = await setUp({
      'a.txt': 'a',
      'b.txt': 'b',
      '.gitattributes': 'b.txt filter=mark',
    })
    const marker = join(scratch, 'ran')
    git(repo, 'config', 'filter.mark.clean', `touch '${marker}'; cat`)
    git(repo, 'config', 'core.fsmonitor', `touch '${marker}'`)
    const other = makeRepo(join(scratch, 'other'), { 'a.txt': 'other' })
    const state = () => execSync(`find .git -type f -printf '%p %s %T@\n' | sort`, { cwd: repo, encoding: 'utf8' })
    const before = state()
    await turn(`echo 'gitdir: ${other}/.git' > .git`)
    await turn('echo b > a.txt; printf c > b.txt')
    expect(await rows()).toEqual(['modified a.txt', 'modified b.txt'])
    await revert()
    expect([read('a.txt'), fs.existsSync(marker), state()]).toEqual(['a', false, before])
    expect(fs.readdirSync(folder).sort()).toEqual(['.git', '.gitattributes', 'a.txt', 'b.txt', 'keep.txt'])
  })
})
