/** What a worktree adds to a chat's first model request, against plain git; and how fast many worktrees are listed. */
import { execFile, execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { promisify } from 'node:util'
import { git, writeFiles } from '../dev/driver/folders.ts'
import { startHost, type Host } from '../dev/driver/host.ts'
import { until } from '../dev/driver/until.ts'
import type { Row } from '../src/worktree/protocol.ts'
import { sideBySide, timed, type Benchmark } from './harness.ts'

const LISTED = 100
const CHECKOUT_TIMEOUT_MS = 300_000
const SETTLE_MS = 1500

/** Lets what follows a checkout end, and its files reach the disk, so that one measurement does not pay for another. */
export async function settle(): Promise<void> {
  await delay(SETTLE_MS)
  await promisify(execFile)('sync')
}

const ALONE = Object.fromEntries(['terminal', 'files', 'side-chat', 'repl'].map((id) => [id, { enabled: false }]))

/** A clone of a bare origin, which is imported as one pack: `git add` is slow for so many files. */
export function project(host: Host, count: number): string {
  const file = (path: string, text: string): string => `M 644 inline ${path}\ndata ${text.length}\n${text}`
  const stream = ['commit refs/heads/main', 'committer dsh-devdesk <dsh-devdesk@localhost> 0 +0000', 'data 5\nStart']
  stream.push(file('.gitignore', '.env\n'))
  for (let at = 0; at < count; at++) {
    const text = `export const value${at} = ${at}\n`.repeat(10 + (at % 90))
    stream.push(file(`src/p${at % 40}/m${Math.floor(at / 800)}/f${at}.ts`, text))
  }
  const repo = host.folder()
  const origin = join(repo, '../origin.git')
  git(repo, 'init', '-q', '--bare', '-b', 'main', origin)
  // Without deltas, so that neither side pays for long chains between unrelated files.
  execFileSync('git', ['fast-import', '--quiet', '--depth=0'], { cwd: origin, input: stream.join('\n') })
  git(repo, '-c', 'checkout.workers=0', 'clone', '-q', origin, '.')
  writeFiles(repo, { '.env': 'A=1\n' })
  return repo
}

/** The last step of preparing a checkout writes its index again, over a second after the files. */
function isPrepared(repo: string, folder: string): boolean {
  const [link, index] = [join(folder, '.git'), join(repo, '.git/worktrees', basename(folder), 'index')]
  return existsSync(link) && statSync(index).mtimeMs > statSync(link).mtimeMs
}

/** From sending the first message, or with no typing time from asking for the chat, to the model's first request. */
async function firstRequest(host: Host, folder: string, typing: 'long' | 'none', isolated: boolean): Promise<number> {
  let start = performance.now()
  const chat = await host.newChat(folder)
  if (typing === 'long') {
    const own = await chat.folder()
    if (isolated)
      await until('the checkout', () => isPrepared(folder, own), CHECKOUT_TIMEOUT_MS).then(() => delay(SETTLE_MS))
    start = performance.now()
  }
  let arrived: number | undefined
  await chat.send('Go.', [({ receivedAt }) => ((arrived = receivedAt), 'Done.')])
  // A chat whose worktree failed is held, and sends nothing.
  const time = (await until('the first request', () => arrived, CHECKOUT_TIMEOUT_MS)) - start
  await chat.idle()
  if (isolated) await settle()
  return time
}

async function listing(host: Host): Promise<{ rows: number; sizes: number }> {
  const socket = new WebSocket(`${host.url.replace('http', 'ws')}/devdesk/socket?to=platform/feeds`)
  await once(socket, 'open')
  const start = performance.now()
  const done = Promise.withResolvers<{ rows: number; sizes: number }>()
  let rows: number | undefined
  socket.addEventListener('message', ({ data }) => {
    rows ??= performance.now() - start
    const { value } = JSON.parse(String(data)) as { value: Row[] }
    if (value.every((row) => row.bytes !== undefined)) done.resolve({ rows, sizes: performance.now() - start })
  })
  socket.send(JSON.stringify({ op: 'follow', feed: 'worktree/list', key: '' }))
  return done.promise.finally(() => socket.close())
}

type Report = Parameters<Benchmark>[0]

export async function withHost(job: (host: Host) => Promise<void>): Promise<void> {
  const host = await startHost({ config: process.env.BENCH_ALL_FEATURES ? {} : ALONE })
  await job(host).finally(() => host.close())
}

export async function measureListing(host: Host, report: Report): Promise<void> {
  const root = project(host, 100)
  const url = `${host.url}/worktree-launcher/api/worktrees`
  const create = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ root }) }
  for (let at = 0; at < LISTED; at++) await fetch(url, create)
  await delay(SETTLE_MS)
  const { plain, route } = await sideBySide(5, {
    plain: () => timed(() => git(root, 'worktree', 'list')),
    route: () => timed(async () => (await fetch(url)).json()),
  })
  const { rows, sizes } = await listing(host)
  const baseline = { name: 'git worktree list', value: plain }
  report({ name: `${LISTED} worktrees, HTTP list`, ours: route, unit: 'ms', baseline })
  report({ name: `${LISTED} worktrees, rows of the page's list`, ours: rows, unit: 'ms', atMost: 100 })
  report({ name: `${LISTED} worktrees, every status and size`, ours: sizes, unit: 'ms' })
}

export async function measureStart(host: Host, report: Report, count: number, rounds: number): Promise<void> {
  const inProject = async (repo: string, typing: 'long' | 'none'): Promise<number> => {
    await host.configure('worktree', { newChats: false })
    return firstRequest(host, repo, typing, false).finally(() => host.configure('worktree', { newChats: true }))
  }
  const repo = project(host, count)
  // Git blocked this process, which has yet to see that the host closed its idle connections.
  await settle()
  await inProject(repo, 'none')
  let made = 0
  const { plain, prepared, cold, long, none } = await sideBySide(rounds, {
    plain: () =>
      timed(() => {
        git(repo, 'fetch', '-q', 'origin')
        git(repo, 'worktree', 'add', '-q', '-b', `plain-${++made}`, join(repo, `../plain-${made}`), 'origin/main')
      }).finally(settle),
    prepared: () => firstRequest(host, repo, 'long', true),
    long: () => inProject(repo, 'long'),
    none: () => inProject(repo, 'none'),
    cold: () => firstRequest(host, repo, 'none', true),
  })
  const baseline = { name: 'git fetch and git worktree add', value: plain }
  const name = `${count.toLocaleString('en')} files, added to the first request`
  report({ name: `${name}, prepared`, ours: prepared - long, unit: 'ms', baseline, atMost: 0.1 })
  report({ name: `${name}, no typing time`, ours: cold - none, unit: 'ms', baseline, atMost: 1.2 })
}
