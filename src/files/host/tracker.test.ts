import { execSync } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { git, makeRepo, scratchFolder, writeFiles } from '../../../dev/driver/folders.ts'
import { createStore } from '../../platform/host/store.ts'
import { createScope } from '../../platform/scope.ts'
import { Tree } from './tree.ts'
import { Tracker } from './tracker.ts'

/** A tracker over real git, driven as the ports drive it. Chat `a` works in a linked worktree unless `place` says otherwise. */
async function setUp(files = {}, place = (repo: string, scratch: string) => worktree(repo, scratch)) {
  const scratch = scratchFolder('files')
  const repo = makeRepo(join(scratch, 'main repo'), { 'keep.txt': 'keep\n', ...files })
  const folder = place(repo, scratch)
  const errors: unknown[] = []
  const report = (error) => void errors.push(error)
  const scope = createScope(report)
  const prepared = { promise: Promise.resolve() }
  const desks = {
    a: { kind: 'chat' },
    b: { kind: 'chat' },
    fork: { kind: 'fork', parent: 'a', inherited: 15 },
    side: { kind: 'side', parent: 'a', inherited: 15 },
    promoted: { kind: 'fork', parent: 'side', inherited: 99 },
  }
  const get = async (chat) => ({ chat, folder, inherited: 0, ...desks[chat] })
  const limit = { bytes: 2 ** 30 }
  const tracker = await Tracker.open({
    store: createStore(join(scratch, 'store'), report),
    desks: {
      get,
      claim: () => prepared.promise,
      chain: (chat) => Promise.all((chat === 'side' ? [chat, 'a'] : [chat]).map(get)),
    },
    keepBytes: () => limit.bytes,
    isStaging: (path) => path.endsWith('.staged'),
    changed() {},
    note: async () => {},
    scope,
    report,
  })
  onTestFinished(async () => {
    await scope.close()
    fs.rmSync(scratch, { recursive: true, force: true })
    expect(errors).toEqual([])
  })
  const sh = (command) => execSync(command, { cwd: folder, stdio: 'pipe' })
  let turns = 0
  const agent = (chat) => ({
    shell: async (command) => {
      const end = await tracker.running({ chat, tool: 'bash' })
      sh(command)
      end()
    },
    write: async (name, content) => {
      const finish = await tracker.writing({ chat, tool: 'write' }, join(folder, name))
      writeFiles(folder, { [name]: content })
      await finish(true)
    },
  })
  async function turn(steps: string | ((tools: ReturnType<typeof agent>) => Promise<unknown>), chat = 'a') {
    await tracker.turnStarted(chat, ++turns, turns * 10)
    await (typeof steps === 'string' ? agent(chat).shell(steps) : steps(agent(chat)))
    await tracker.turnEnded(chat)
  }
  const rows = async (chat = 'a') =>
    (await tracker.list(chat)).rows.map(({ name, status }) => `${status} ${name}`).sort()
  const plan = (target = {}) => tracker.planRevert({ chat: 'a', ...target })
  const revert = async (target = {}) => tracker.revert({ chat: 'a', ...target, files: await plan(target) })
  const read = (name) => fs.readFileSync(join(folder, name), 'utf8')
  return { scratch, repo, folder, tracker, limit, prepared, agent, sh, turn, rows, plan, revert, read }
}

function worktree(repo, scratch) {
  git(repo, 'worktree', 'add', '-q', '-b', 'work', join(scratch, 'work 树'))
  return join(scratch, 'work 树')
}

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

describe('a revert', () => {
  test('restores any sequence of changes exactly, and undoing it restores their result', async () => {
    const { sh, tracker, turn, revert } = await setUp({ a: '1', 'd/b': '2' })
    const disk = () =>
      sh(
        `find . ! -type d ! -name .git -printf '%p %y %m %l ' -exec cat {} \\; -printf '\\n' 2>/dev/null | sort`,
      ).toString()
    const name = fc.constantFrom('a', 'd/b', 'c', 'e/f')
    const step = fc.tuple(fc.constantFrom('write', 'echo', 'rm', 'mv', 'chmod'), name, name, fc.nat(3))
    let id = 0
    const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 8 }), async (steps) => {
      const before = disk()
      await turn(async ({ shell, write }) => {
        for (const [kind, to, from, n] of steps) {
          const commands = {
            echo: `echo ${n} >> ${to}`,
            rm: `rm ${to}`,
            mv: `mv ${from} ${to}`,
            chmod: `chmod +x ${to}`,
          }
          await (kind === 'write' ? write(to, `${n}`) : shell(`mkdir -p d e; ${commands[kind]} || true`))
        }
      })
      const after = disk()
      const last = (await tracker.list('a')).turns.length
      const { done } = await revert({ turn: id + 1 })
      id = last
      expect(disk()).toBe(before)
      if (done.length > 0) await revert({ undo: (await tracker.list('a')).lastRevert!.id })
      expect(disk()).toBe(after)
    })
    await fc.assert(property, { seed: 11, numRuns: 15, endOnFailure: true })
  })

  test('whose files were brought back by hand makes way for undoing the one before', async () => {
    const { sh, tracker, turn, revert, read } = await setUp()
    await turn('echo a > a; echo b > b')
    for (const name of ['a', 'b']) await revert({ name })
    sh('echo b > b')
    const undo = async () => revert({ undo: (await tracker.list('a')).lastRevert!.id })
    expect([(await undo()).done, (await undo()).done, read('a')]).toEqual([[], ['a'], 'a\n'])
  })

  test('flags an edit that the user makes between a turn’s end and its last scan', async () => {
    const { sh, tracker, agent, plan } = await setUp()
    await tracker.turnStarted('a', 1, 10)
    await agent('a').write('a.txt', 'agent')
    const scan = vi.spyOn(Tree.prototype, 'differing').mockImplementationOnce(function (this: Tree) {
      scan.mockRestore()
      sh('sleep 0.05; echo mine > a.txt')
      return this.differing()
    })
    await tracker.turnEnded('a')
    expect(await plan()).toMatchObject([{ name: 'a.txt', seen: false, changedSince: true }])
  })

  test('gives back CRLF that git had converted, and refuses to write a filter’s stand-in', async () => {
    const { turn, revert, read } = await setUp({}, (repo) => {
      git(repo, 'config', 'filter.big.clean', 'echo pointer')
      git(repo, 'config', 'filter.mask.clean', 'tr 0-9 X')
      writeFiles(repo, {
        '.gitattributes': '*.bat text eol=crlf\n*.psd filter=big',
        'a.bat': '\uFEFFa\r\nb\r\n',
        'a.psd': 'the real picture',
        '.git/info/attributes': '*.ini filter=mask',
        'a.ini': 'pin=1234',
        '.git/own attributes': '*.cfg filter=mask',
        'a.cfg': 'pin=1234',
      })
      git(repo, 'config', 'core.attributesFile', join(repo, '.git/own attributes'))
      for (const name of ['a.bat', 'a.psd', 'a.ini', 'a.cfg']) fs.utimesSync(join(repo, name), 1, 1)
      git(repo, 'add', '-A')
      return repo
    })
    await turn('echo x > a.bat; echo y > a.psd; echo z > a.ini; echo z > a.cfg')
    expect(await revert()).toMatchObject({
      done: ['a.bat'],
      failed: [{ name: 'a.cfg' }, { name: 'a.ini' }, { name: 'a.psd' }],
    })
    expect([read('a.bat'), read('a.psd')]).toEqual(['\uFEFFa\r\nb\r\n', 'y\n'])
  })

  test('flags a later or an in-between edit by the user, and leaves a file that changed after the question', async () => {
    const { sh, tracker, turn, plan, revert, read } = await setUp()
    const writeAll =
      (content) =>
      async ({ write }) => {
        for (const name of ['later', 'between', 'own']) await write(name, content)
      }
    await turn(writeAll('1'))
    sh('echo mine >> between')
    await turn(writeAll('2'))
    sh('echo mine >> later')
    const flagged = async (target?) => (await plan(target)).filter((item) => item.changedSince).map(({ name }) => name)
    expect([await flagged(), await flagged({ turn: 2 })]).toEqual([['later', 'between'], ['later']])
    expect(await flagged({ turn: 1 })).toEqual(['later', 'between', 'own'])
    await revert({ turn: 2, name: 'own' })
    expect([read('own'), await flagged({ name: 'own' })]).toEqual(['1', []])

    const files = await plan({ name: 'own' })
    sh('echo mine > own')
    expect((await tracker.revert({ chat: 'a', files })).failed).toMatchObject([{ name: 'own' }])
    expect(read('own')).toBe('mine\n')
  })

  test('never writes through a link, and restores links, private modes and a file that became a folder', async () => {
    const { scratch, folder, sh, turn, revert, read } = await setUp({ 'd/a': 'a', b: 'b', c: 'c', secret: 's' })
    writeFiles(scratch, { 'outside/a': 'safe', 'outside/b': 'safe' })
    sh('ln -s keep.txt link; chmod 600 secret')
    await turn('echo x >> d/a; echo x >> secret; rm b c link; ln -s ../outside/b b; mkdir c; touch c/inner')
    sh('rm -r d; ln -s ../outside d')
    expect((await revert()).failed.map(({ name }) => name)).toEqual(['d/a'])
    expect(['../outside/a', '../outside/b', 'b', 'c', 'secret'].map(read)).toEqual(['safe', 'safe', 'b', 'c', 's'])
    expect([fs.readlinkSync(join(folder, 'link')), fs.statSync(join(folder, 'secret')).mode & 0o777]).toEqual([
      'keep.txt',
      0o600,
    ])
  })

  test('refuses a file too large to keep, or whose copy has been cleared for space', async () => {
    const { limit, turn, plan } = await setUp()
    limit.bytes = 0
    await turn('truncate -s 40M big; echo x >> keep.txt')
    const causes = Object.fromEntries((await plan()).map(({ name, blocked }) => [name, blocked?.en]))
    expect(causes).toEqual({
      big: expect.stringContaining('too large'),
      'keep.txt': expect.stringContaining('No copy'),
    })
  })
})
