/** Worktrees through DSH's API and ours, with no page. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { git, writeFiles } from '../dev/driver/folders.ts'
import { bash, call, runCode, textOf, write } from '../dev/driver/model.ts'
import { newSide } from '../dev/driver/side-chats.ts'
import { until } from '../dev/driver/until.ts'
import { setUpDesk } from './support/desk.ts'

const desk = setUpDesk({ config: { worktree: { debug: true } } })
const read = (...path: string[]) => readFileSync(join(...path), 'utf8')
const branches = (repo: string) =>
  git(repo, 'branch', '--format=%(refname:short)', '--list', 'dsh-*').split('\n').filter(Boolean)
const checkouts = (repo: string) => git(repo, 'worktree', 'list').split('\n').length - 1
const filled = (folder: string) => until('the checkout', () => existsSync(join(folder, '.git')))

async function http(method: string, path: string, body?: unknown) {
  const response = await fetch(`${desk.url}/worktree-launcher/api${path}`, {
    method,
    headers: { 'content-type': 'application/json' },
    body: body === undefined ? undefined : JSON.stringify(body),
  })
  return { status: response.status, body: await response.json() }
}

test('a model that ignores its prompt still works and commits only in its worktree', async () => {
  const repo = desk.repo(
    { 'a.txt': 'main\n', 'AGENTS.md': 'Committed rule.', '.gitignore': '.env\n' },
    "it's {{x}} 项目",
  )
  writeFiles(repo, { 'AGENTS.md': 'Uncommitted rule.', 'main-only.txt': '', '.env': 'A=1\n' })
  const config = read(repo, '.git/config')
  const chat = await desk.newChat(repo)
  const folder = await chat.folder()
  expect(await desk.api.complete(chat.id, 'txt')).toEqual(['a.txt'])
  expect(branches(repo)).toEqual([])

  const quoted = JSON.stringify(repo)
  desk.model.script('Look around.', [bash('pwd'), (request) => textOf(request.messages.at(-1))])
  const { requests, results } = await chat.turn('Work.', [
    bash('pwd; cat .env'),
    write('new.txt', 'new\n'),
    write(join(repo, 'a.txt'), 'stray'),
    bash(`echo stray > ${quoted}/a.txt`),
    bash('git add -A && git commit -qm Work && git log --format=%s -1'),
    bash(`git config user.name x; touch ${quoted}/.git/hooks/pre-commit`),
    call('grep', { pattern: '^new' }),
    call('subagent', { description: 'Look', prompt: 'Look around.', run_in_background: false }),
  ])
  const [where, , byTool, byBash, committed, tampered, found, child] = results
  const branch = basename(folder)
  expect(branch).toMatch(/^dsh(-[a-z]+){3}$/)
  expect(folder).toBe(join(desk.home, 'worktrees', "it's x 项目", branch))
  expect(where).toBe(`${folder}\nA=1\n`)
  expect(byTool).toContain(`Use ${join(folder, 'a.txt')} instead`)
  expect(byBash).toContain(`Use the same path under ${folder}`)
  expect(committed).toBe('Work\n')
  expect(tampered.match(/Permission denied|Read-only file system/g)).toHaveLength(2)
  expect(found).toContain('new.txt')
  expect(child).toContain(folder)
  expect(textOf(requests[0].messages[0])).toContain(`${folder}, on branch ${branch}`)
  expect(requests[0].raw).toContain('Committed rule.')
  expect(requests[0].raw).not.toContain('Uncommitted rule.')

  expect(git(repo, 'status', '--porcelain')).toBe(' M AGENTS.md\n?? main-only.txt')
  expect(git(repo, 'log', '--format=%s', branch)).toBe('Work\nStart')
  expect(read(repo, '.git/config')).toBe(config)
  expect(branches(repo)).toEqual([branch])

  expect(await (await newSide(desk, chat)).run(bash('pwd'))).toEqual([`${folder}\n`])

  await desk.api.command(chat.id, '/permission read-only')
  expect((await chat.run(bash('git commit --allow-empty -m No')))[0]).toMatch(/Permission denied|Read-only file system/)
})

test("a cell works in the worktree's copy of the subfolder that was opened", async () => {
  const repo = desk.repo({ 'app/a.txt': 'a\n', 'b.txt': 'b\n' })
  const chat = await desk.newChat(join(repo, 'app'), { ptc: true })
  const folder = await chat.folder()
  const stray = JSON.stringify(join(repo, 'b.txt'))
  const [, refused, denied] = await chat.run(
    runCode(`await tools.write({ file_path: 'c.txt', content: 'c' })`),
    runCode(`await tools.write({ file_path: ${stray}, content: 'stray' })`),
    runCode(`const fs = await import('node:fs'); fs.writeFileSync('d.txt', 'd'); fs.writeFileSync(${stray}, 'stray')`),
  )
  expect(readdirSync(folder)).toEqual(['a.txt', 'c.txt', 'd.txt'])
  expect(denied).toContain(`Use the same path under ${dirname(folder)}`)
  expect(refused).toContain(join(dirname(folder), 'b.txt'))
  expect(git(repo, 'status', '--porcelain')).toBe('')
  expect(await desk.api.chatsUnder(join(repo, 'app'))).toEqual([chat.id])
})

test("a worktree loads its own copy of a package, commits LFS files, and is unseen by main's tools", async () => {
  const manifest = JSON.stringify({ name: 'lib', main: 'index.js' })
  const repo = desk.repo({
    'lib/package.json': manifest,
    'lib/index.js': 'console.log("main")',
    '.gitignore': 'node_modules',
    '.gitattributes': '*.bin filter=lfs -text',
    'old.bin': 'old',
  })
  mkdirSync(join(repo, 'node_modules'))
  symlinkSync('../lib', join(repo, 'node_modules/lib'))
  const files = () => readdirSync(repo, { recursive: true }).filter((path) => !path.startsWith('.git/'))
  const before = files()
  const chat = await desk.newChat(repo)
  const [uninstalled, installed, committed] = await chat.run(
    bash('node -r lib -e 0'),
    bash(`echo 'console.log("own")' > lib/index.js; mkdir node_modules; ln -s ../lib node_modules; node -r lib -e 0`),
    bash('cat old.bin; echo new > new.bin; git add -A && git commit -qm Data && git status -s'),
  )
  expect(uninstalled).toContain("Cannot find module 'lib'")
  expect([installed, committed, files()]).toEqual(['own\n', 'old', before])
})

test('a worktree in the project starts from the remote tip with its files, offline too, and its work comes home', async () => {
  const repo = desk.repo({ 'a.txt': 'a\n', '.gitignore': '*.key\n', '.worktreeinclude': 'app/*.key\n' })
  const library = desk.repo({ 'lib.txt': 'pinned\n' })
  git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library, 'lib')
  git(repo, 'commit', '-qm', 'Library')
  const origin = desk.folder()
  git(origin, 'clone', '-q', repo, '.')
  writeFiles(origin, { 'a.txt': 'pushed\n' })
  git(origin, 'commit', '-qam', 'Pushed')
  git(repo, 'remote', 'add', 'origin', origin)
  git(repo, 'switch', '-qc', 'feature')
  writeFiles(repo, { 'app/dev.key': 'key\n', 'other.key': '' })
  const tip = git(origin, 'rev-parse', 'HEAD')
  await desk.configure('worktree', { location: 'project' })
  onTestFinished(async () => {
    await desk.configure('worktree', { location: 'home' })
  })

  const chat = await desk.newChat(repo)
  const results = await chat.run(
    bash('cat a.txt app/dev.key lib/lib.txt; echo *.key'),
    bash('echo work > b.txt && git add b.txt && git commit -qm Work && git status -s && echo committed'),
  )
  expect(results).toEqual(['pushed\nkey\npinned\n*.key\n', 'committed\n'])
  const record = async () => (await http('GET', `/by-session/${chat.id}`)).body
  await until('the base to follow', async () => (await record()).mainUpdated)
  const { branch, ...rest } = await record()
  expect(rest).toMatchObject({
    path: join(repo, '.dsh/worktrees', branch),
    baseBranch: 'main',
    baseSha: tip,
    note: null,
  })
  expect(git(repo, 'rev-parse', 'main')).toBe(tip)

  await desk.call('worktree', 'bringHome', { branch, how: 'apply', preview: false })
  expect([git(repo, 'status', '--porcelain'), read(repo, 'b.txt')]).toEqual(['?? b.txt', 'work\n'])

  rmSync(origin, { recursive: true })
  const { body: offline } = await http('POST', '/worktrees', { root: repo })
  expect(offline).toMatchObject({ baseSha: tip, note: expect.stringContaining('last known tip') })
})

test('a goal as the first input works in the worktree', async () => {
  const chat = await desk.newChat(desk.repo())
  desk.model.script('Tidy the shed', [bash('git branch --show-current; ls')])
  await desk.api.command(chat.id, '/goal Tidy the shed')
  await until('the result', () => chat.requests().length > 1)
  await desk.api.command(chat.id, '/goal clear')
  expect(textOf(chat.requests()[1].messages.at(-1))).toMatch(/^dsh-.*\nREADME.md/)
})

test('blank chats share one checkout, and many can start at once', async () => {
  const repo = desk.repo()
  const chats = await Promise.all(Array.from({ length: 5 }, () => desk.newChat(repo)))
  const folders = await Promise.all(chats.map((chat) => chat.folder()))
  await until('a checkout', () => folders.some((folder) => existsSync(join(folder, '.git'))))
  expect([checkouts(repo), branches(repo)]).toEqual([1, []])
  const results = await Promise.all(chats.map((chat) => chat.run(bash('git branch --show-current; ls'))))
  expect(results.flat()).toEqual(folders.map((folder) => `${basename(folder)}\nREADME.md\n`))
  expect([checkouts(repo), branches(repo).length]).toEqual([5, 5])
})

test('a chat keeps its worktree and its project through a fork, a crash and a deleted folder', async () => {
  const repo = desk.repo()
  const chat = await desk.newChat(repo)
  const folder = await chat.folder()
  await chat.run(bash('echo kept > kept.txt && git add -A && git commit -qm Kept'))
  const fork = desk.chat(await desk.api.forkChat(chat.id))
  expect(await fork.run(bash('pwd'))).toEqual([`${folder}\n`])
  await desk.api.command(chat.id, '/compact')
  await desk.restart('SIGKILL', () => rmSync(folder, { recursive: true }))
  expect(await desk.api.chatsUnder(repo)).toEqual([fork.id, chat.id])
  expect(await chat.run(bash('cat kept.txt; git branch --show-current'))).toEqual([`kept\n${basename(folder)}\n`])

  const results = await chat.run(bash('rm -rf .git *'), bash('cat kept.txt; git status --short'))
  expect(results[1]).toBe('kept\n')
  expect(checkouts(repo)).toBe(1)
})

test('a chat whose worktree cannot be made keeps its message until the user has chosen', async () => {
  const repo = desk.repo()
  await desk.configure('worktree', { baseBranch: 'later' })
  const [retried, moved] = [await desk.newChat(repo), await desk.newChat(repo)]
  expect((await retried.turn('First words.', [bash('git branch --show-current')])).requests).toEqual([])
  expect((await moved.turn('Other words.', [bash('pwd')])).requests).toEqual([])
  await expect(desk.call('worktree', 'retry', { chat: retried.id })).rejects.toThrow('"later" does not exist')

  const plain = desk.chat(await desk.call('worktree', 'useProject', { chat: moved.id }))
  await until('the plain chat', () => plain.requests().length === 2)
  expect(textOf(plain.requests()[1].messages.at(-1))).toBe(`${repo}\n`)

  git(repo, 'branch', 'later')
  await desk.call('worktree', 'retry', { chat: retried.id })
  await until('the retried chat', () => retried.requests().length === 2)
  expect(retried.requests()[0].raw.match(/First words/g)).toHaveLength(1)
  expect(textOf(retried.requests()[1].messages.at(-1))).toMatch(/^dsh-/)
  await desk.configure('worktree', { baseBranch: '' })
})

test('a chat with no place for its worktree does not run in the main checkout unasked', async () => {
  const repo = desk.repo(undefined, 'no-room')
  mkdirSync(join(desk.home, 'worktrees'), { recursive: true })
  writeFileSync(join(desk.home, 'worktrees/no-room'), '')
  const chat = await desk.newChat(repo)
  expect((await chat.turn('Held words.', [bash('pwd')])).requests).toEqual([])
  rmSync(join(desk.home, 'worktrees/no-room'))
  const next = desk.chat(await desk.call('worktree', 'retry', { chat: chat.id }))
  await until('the new chat', () => next.requests().length === 2)
  expect(textOf(next.requests()[1].messages.at(-1))).toContain('worktrees/no-room/dsh-')
})

test('outside git and without a commit, a chat works as in stock DSH', async () => {
  const empty = desk.folder()
  git(empty, 'init', '-q')
  for (const project of [desk.folder(), empty])
    expect(await (await desk.newChat(project)).run(bash('pwd'))).toEqual([`${project}\n`])
})

test('the HTTP API creates, lists and removes worktrees, and a removal loses nothing', async () => {
  const repo = desk.repo({ 'a.txt': 'a\n', '.gitignore': '.env\n' })
  writeFiles(repo, { '.env': 'A=1\n' })
  const made = await http('POST', '/worktrees', { root: repo })
  expect(made).toMatchObject({
    status: 201,
    body: {
      root: repo,
      baseBranch: 'main',
      baseSha: git(repo, 'rev-parse', 'main'),
      mainUpdated: false,
      note: null,
      sessionId: null,
    },
  })
  const chat = await desk.newChat(repo)
  expect((await http('GET', `/by-session/${chat.id}`)).status).toBe(404)
  const { body: own, status } = await http('POST', '/worktrees', { sessionId: chat.id })
  expect([status, own.path]).toEqual([201, await chat.folder()])
  expect(await http('POST', '/worktrees', { sessionId: chat.id })).toMatchObject({
    status: 200,
    body: { created: false },
  })
  expect((await http('GET', '/worktrees')).body.slice(0, 2).map(({ branch }) => branch)).toEqual([
    own.branch,
    made.body.branch,
  ])
  expect((await http('GET', `/by-session/${chat.id}`)).body.branch).toBe(own.branch)

  expect(await http('PUT', '/pref', { enabled: false })).toEqual({ status: 200, body: { enabled: false } })
  expect((await http('GET', '/pref')).body).toEqual({ enabled: false })
  const plain = await desk.newChat(repo)
  expect(await plain.folder()).toBe(repo)
  await http('PUT', '/pref', { enabled: true })
  expect((await http('POST', '/worktrees', { sessionId: plain.id })).status).toBe(409)
  expect((await http('POST', '/worktrees', { root: desk.folder() })).body.error.code).toBe('not-a-repository')
  expect((await http('PUT', '/pref', { enabled: 'yes' })).status).toBe(400)

  expect((await http('DELETE', `/worktrees/${made.body.branch}`)).status).toBe(200)
  expect((await http('GET', `/worktrees/${made.body.branch}`)).status).toBe(404)
  await chat.run(
    bash('echo b > a.txt && git commit -qam B && echo loose > loose.txt && chmod 600 loose.txt && echo A=2 > .env'),
  )
  expect(await http('DELETE', `/worktrees/${own.branch}`)).toMatchObject({
    status: 409,
    body: { error: { code: 'dirty' } },
  })
  expect((await http('DELETE', `/worktrees/${own.branch}?force=1`)).status).toBe(200)
  expect([existsSync(own.path), checkouts(repo), branches(repo).length]).toEqual([false, 0, 2])

  await desk.restart()
  expect(await desk.api.chatsUnder(repo)).toContain(chat.id)
  expect(await chat.run(bash('cat a.txt loose.txt .env'))).toEqual(['b\nloose\nA=2\n'])
  expect(statSync(join(own.path, 'loose.txt')).mode & 0o777).toBe(0o600)
})

test('switching the feature off keeps claimed worktrees and gives up the rest', async () => {
  const repo = desk.repo()
  const chat = await desk.newChat(repo)
  const folder = await chat.folder()
  await chat.run(write('mine.txt', 'mine'))
  const spare = await (await desk.newChat(repo)).folder()
  await filled(spare)
  await desk.configure('worktree', { enabled: false })
  expect([existsSync(spare), checkouts(repo), read(folder, 'mine.txt')]).toEqual([false, 1, 'mine'])
  expect(await (await desk.newChat(repo)).folder()).toBe(repo)
  expect(await chat.run(bash('pwd'))).toEqual([`${folder}\n`])
  await desk.configure('worktree', { enabled: true })
  expect(await desk.api.chatsUnder(repo)).toContain(chat.id)
})
