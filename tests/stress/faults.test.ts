/** A damaged store, a bad disk, git in trouble and a second host. */
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { basename, join } from 'node:path'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { serve } from '../../dev/driver/dsh.ts'
import { git, scratchFolder } from '../../dev/driver/folders.ts'
import { startHost, type Host } from '../../dev/driver/host.ts'
import { bash, runCode, write } from '../../dev/driver/model.ts'
import { newSide } from '../../dev/driver/side-chats.ts'
import { attachTab } from '../../dev/driver/terminal-socket.ts'
import { plainShell } from '../../dev/driver/terminal.ts'
import { setUpDesk } from '../support/desk.ts'
import { featuresNotOn, FULL, readFeed } from './support.ts'

const env = plainShell()
const desk = setUpDesk({ env })
afterAll(() => rmSync(env.HOME, { recursive: true }))

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  )

async function useEverything(host: Host, project: string) {
  const [chat, ptc] = [await host.newChat(project), await host.newChat(project, { ptc: true })]
  expect(await chat.run(write('新 file.txt', 'mine'), bash('cat "新 file.txt"'))).toEqual([expect.any(String), 'mine'])
  expect((await ptc.run(runCode('const kept = 7'), runCode('return kept')))[1]).toMatch(/^7$/m)
  const tab = await attachTab(host, chat.id)
  tab.type('cat *file.txt; echo " too"')
  await tab.sees('mine too')
  await (await newSide(host, chat)).turn('Why?')
  expect(JSON.stringify(await readFeed(host, 'files/count', chat.id))).toContain('"value":1')
  return { chat, ptc, tab }
}

/** Leaves the flows' records too. */
async function useFlows(host: Host, { chat, tab }: Awaited<ReturnType<typeof useEverything>>) {
  const worktree = await chat.folder()
  await host.call('shared-terminal', 'share', { chat: chat.id, tab: tab.id, shared: true })
  await host.call('ready-to-run', 'confirm', { worktree, command: 'true', name: 'Set-up' })
  await host.api.command(chat.id, '/try Another way.')
  const away = await host.newChat(host.repo())
  await away.run(write('saved.txt', 'saved'))
  await host.call('put-away', 'putAway', { chat: away.id, branch: basename(await away.folder()) })
}

test('a project whose path has spaces, CJK, quotes, braces and a leading dash works, also through a link', async () => {
  const link = join(desk.scratch, '-link')
  symlinkSync(desk.repo({ '-rf "a" {{x}}.txt': 'x' }, `-my 项目 'q' "d" $(x) {{x}}`), link)
  const { chat } = await useEverything(desk, link)
  expect(git(await chat.folder(), 'branch', '--show-current')).toMatch(/^dsh-/)
})

const damages = {
  truncated: (file: string) => truncateSync(file, statSync(file).size >> 1),
  'from a newer release': (file: string) => file.endsWith('.json') && writeFileSync(file, '{"version":999,"data":{}}'),
}
test.each(Object.entries(damages).slice(0, FULL ? 2 : 1))(
  'with every stored file %s, old chats run, new ones work, and the files are kept',
  async (_name, damage) => {
    await desk.configure('terminal', { fontSize: 14 }).catch(() => {})
    const used = await useEverything(desk, desk.repo())
    const { chat, ptc } = used
    if (FULL) await useFlows(desk, used)
    const root = join(desk.home, 'devdesk')
    // The temporary file of a write in progress is no record, and may be gone when it is read.
    const records = () => filesIn(root).filter((file) => /\.json(?!\.\d+$)/.test(file) && !file.includes('files-scans'))
    let damaged: string[] = []
    await desk.restart('SIGTERM', () => {
      filesIn(root).forEach(damage)
      damaged = records().map((file) => readFileSync(file, 'latin1'))
    })
    expect(await featuresNotOn(desk)).toEqual([])
    expect(await chat.run(bash('cat "新 file.txt"'))).toEqual(['mine'])
    expect((await ptc.run(runCode('return typeof kept')))[0]).toMatch(/^undefined$/m)
    await useEverything(desk, desk.repo())
    expect((await desk.call('platform', 'describe')).problems.length).toBeGreaterThan(0)
    expect(records().map((file) => readFileSync(file, 'latin1'))).toEqual(expect.arrayContaining(damaged))
  },
)

test('stale git locks and a hanging remote do not stop a chat, and the locks are left alone', async () => {
  const held: Socket[] = []
  const silent = createServer((socket) => held.push(socket.on('error', () => {})))
  await once(silent.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    held.forEach((socket) => socket.destroy())
    silent.close()
  })
  const repo = desk.repo()
  git(repo, 'remote', 'add', 'origin', `git://127.0.0.1:${silent.address().port}/repo`)
  const locks = ['index.lock', 'HEAD.lock', 'config.lock', 'packed-refs.lock', 'refs/heads/main.lock'].map((name) =>
    join(repo, '.git', name),
  )
  for (const lock of locks) writeFileSync(lock, '')
  await desk.configure('worktree', { fetchTimeoutMs: 1000 })
  const chat = await desk.newChat(repo)
  expect(await chat.run(bash('git branch --show-current'))).toEqual([expect.stringMatching(/^dsh-/)])
  expect(held.length).toBeGreaterThan(0)
  const branch = basename(await chat.folder())
  await chat.run(bash('echo mine > a.txt; git add a.txt; git commit -qm Work'))
  await expect(desk.call('worktree', 'bringHome', { branch, how: 'merge', preview: false })).rejects.toThrow(/\.lock/)
  expect([git(repo, 'log', '--format=%s'), readdirSync(repo)]).toEqual(['Start', ['.git', 'README.md']])
  expect(filesIn(join(repo, '.git'))).toEqual(expect.arrayContaining(locks))
})

test('a second host on the same home keeps its features off and says why', async () => {
  const second = await serve(desk.home, {})
  onTestFinished(() => second.stop())
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' }
  const { value } = await (await fetch(`${second.url}/devdesk/platform/call/describe`, request)).json()
  const refused = { state: 'failed', reason: expect.stringContaining(`Another DSH (process ${desk.process.pid})`) }
  expect(Object.keys(value.specs).map((id) => value.statuses[id])).toEqual(Array(5).fill(refused))
  await second.stop()
  expect([await featuresNotOn(desk), readFileSync(join(desk.home, 'devdesk/owner.pid'), 'utf8')]).toEqual([
    [],
    expect.stringMatching(`^${desk.process.pid} `),
  ])
})

test.runIf(FULL)('without git, a chat works in its project and the other features run', async () => {
  const bin = scratchFolder('bin')
  onTestFinished(() => rmSync(bin, { recursive: true }))
  for (const name of readdirSync('/usr/bin'))
    if (!name.startsWith('git')) symlinkSync(join('/usr/bin', name), join(bin, name))
  const host = await startHost({ env: { ...env, PATH: bin } })
  onTestFinished(() => host.close())
  const repo = host.repo()
  const { chat } = await useEverything(host, repo)
  expect((await readFeed(host, 'worktree/chat', chat.id)).value.unavailable.en).toMatch(/git/)
})

/** A host with these folders of its home on a small disk. Root may write anywhere, so only a mount makes a disk fail. */
async function hostOnDisk(options: string, ...names: string[]) {
  const folders: string[] = []
  const host = await startHost({
    env,
    prepare(home) {
      for (const folder of names.map((name) => join(home, name))) {
        mkdirSync(folder)
        execFileSync('mount', ['-t', 'tmpfs', '-o', options, 'tmpfs', folder])
        folders.push(folder)
      }
    },
  })
  onTestFinished(async () => {
    await host.process.stop()
    execFileSync('umount', ['--lazy', ...folders])
    await host.close()
  })
  return { host, folders }
}
const MOUNTS = FULL && process.getuid?.() === 0

test.runIf(MOUNTS).each([
  ['full', 'size=4k,nr_inodes=1', /ENOSPC/],
  ['read-only', 'ro', /EROFS/],
])(
  'with the store on a %s disk, chats run, and a change that cannot be stored says why',
  async (_name, options, cause) => {
    const { host } = await hostOnDisk(options, 'devdesk')
    const [chat, ptc] = [await host.newChat(host.folder()), await host.newChat(host.folder(), { ptc: true })]
    expect((await chat.run(write('a.txt', 'mine'), bash('cat a.txt')))[1]).toBe('mine')
    expect((await ptc.run(runCode('const kept = 7'), runCode('return kept')))[1]).toMatch(/^7$/m)
    await expect(host.configure('terminal', { fontSize: 14 })).rejects.toThrow(cause)
    const held = await host.newChat(host.repo())
    expect((await readFeed(host, 'worktree/chat', held.id)).value.stranded.en).toMatch(cause)
  },
)

test.runIf(MOUNTS)(
  'a disk that fills up and then turns read-only loses nothing, and all works again afterwards',
  async () => {
    const { host, folders } = await hostOnDisk('size=16m', 'devdesk', 'worktrees')
    const repo = host.repo()
    const { chat, ptc, tab } = await useEverything(host, repo)
    const branch = basename(await chat.folder())
    const ballast = folders.map((folder) => join(folder, 'ballast'))
    for (const file of ballast) expect(() => writeFileSync(file, Buffer.alloc(17 << 20))).toThrow(/ENOSPC/)

    expect(await chat.run(bash('cat "新 file.txt"'))).toEqual(['mine'])
    expect((await ptc.run(runCode('kept + 1')))[0]).toMatch(/^8$/m)
    tab.type('echo still "here"')
    await tab.sees('still here')
    const files = await host.call('files', 'planRevert', { chat: chat.id })
    await expect(host.call('files', 'revert', { chat: chat.id, files })).rejects.toThrow(/ENOSPC/)
    await expect(newSide(host, chat)).rejects.toThrow(/ENOSPC/)
    await expect(host.call('worktree', 'remove', { branch, force: true })).rejects.toThrow(/ENOSPC/)
    await (await host.newChat(repo)).send('Wait for room.')

    const remount = (mode: string) =>
      folders.forEach((folder) => execFileSync('mount', ['-o', `remount,${mode}`, folder]))
    for (const mode of ['rw', 'ro']) {
      await host.restart('SIGTERM', () => remount(mode))
      expect(await featuresNotOn(host)).toEqual([])
      expect(await chat.run(bash('cat "新 file.txt"'))).toEqual(['mine'])
      expect((await ptc.run(runCode('kept + 1')))[0]).toMatch(/^8$/m)
      expect(await readFeed(host, 'files/list', chat.id)).toHaveProperty('value.rows.0.name', '新 file.txt')
    }
    remount('rw')
    for (const file of ballast) rmSync(file)
    await useEverything(host, repo)
    expect((await host.call('platform', 'describe')).problems).toEqual([])
  },
)

test.runIf(MOUNTS)('a home that turns read-only as a whole loses nothing, though DSH cannot start on it', async () => {
  const host = await startHost({ env, prepare: (home) => execFileSync('mount', ['--bind', home, home]) })
  onTestFinished(async () => {
    await host.process.stop()
    execFileSync('umount', ['--lazy', host.home])
    await host.close()
  })
  const remount = (mode: string) => execFileSync('mount', ['-o', `remount,bind,${mode}`, host.home])
  const repo = host.repo()
  const { chat, ptc } = await useEverything(host, repo)
  // A disk cannot turn read-only while a file is open for writing.
  await host.restart('SIGTERM')
  remount('ro')

  await expect(host.newChat(repo)).rejects.toThrow(/EROFS/)
  await expect(host.configure('terminal', { fontSize: 14 })).rejects.toThrow(/EROFS/)
  const branch = basename(await chat.folder())
  await expect(host.call('worktree', 'remove', { branch, force: true })).rejects.toThrow(/EROFS/)
  expect(await readFeed(host, 'files/list', chat.id)).toHaveProperty('value.rows.0.name', '新 file.txt')
  const tab = await attachTab(host, chat.id)
  tab.type('cat *file.txt; echo " still"')
  await tab.sees('mine still')
  await expect(host.restart('SIGTERM')).rejects.toThrow(/EROFS.*cordis\.yml/)

  await host.restart('SIGTERM', () => remount('rw'))
  expect(await chat.run(bash('cat "新 file.txt"'))).toEqual(['mine'])
  expect((await ptc.run(runCode('kept + 1')))[0]).toMatch(/^8$/m)
  await useEverything(host, repo)
  expect((await host.call('platform', 'describe')).problems).toEqual([])
})
