/** An ordinary tool step beside 30 chats, 10 terminals and 10 kernels, and what all of that costs while idle. Linux only. */
import { readFileSync, rmSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { launchBrowser, openPage } from '../dev/driver/browser.ts'
import type { ChatDriver } from '../dev/driver/chat.ts'
import { startHost, type Host } from '../dev/driver/host.ts'
import { bash, call, runCode, type Step } from '../dev/driver/model.ts'
import { childrenOf } from '../dev/driver/processes.ts'
import { attachTab } from '../dev/driver/terminal-socket.ts'
import { plainShell } from '../dev/driver/terminal.ts'
import { median, sideBySide, type Benchmark } from './harness.ts'

const [CHATS, TERMINALS, KERNELS] = [30, 10, 10]
const STEPS = 8
/** V8 compacts its heap a few times within half a minute of any work, in stock DSH too. */
const SETTLE_MS = 35_000
const IDLE_MS = 20_000
const MS_A_TICK = 10

/** With `apart`, each chat has a folder of its own, as it has with a worktree. */
async function fill(host: Host, { withTerminals = false, apart = false } = {}): Promise<ChatDriver> {
  const repo = host.repo()
  for (let count = 1; count < CHATS; count++) {
    const ptc = count <= KERNELS
    const chat = await host.newChat(apart ? host.repo() : repo, { ptc })
    await chat.run(...(ptc ? [runCode('const kept = 1')] : []))
    if (withTerminals && count <= TERMINALS) await attachTab(host, chat.id)
  }
  return host.newChat(repo)
}

/** From the model's reply to its next request. */
async function stepTime(chat: ChatDriver, step: (index: number) => Step): Promise<number> {
  const { requests } = await chat.turn(
    crypto.randomUUID(),
    Array.from({ length: STEPS }, (_, index) => step(index)),
  )
  return median(requests.slice(1).map(({ receivedAt }, at) => receivedAt - requests[at]!.repliedAt!))
}

function cpuMs(host: Host): number {
  const pids = [host.process.pid, ...childrenOf(host.process.pid).map(({ pid }) => pid)]
  const ticks = pids.flatMap((pid) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ').slice(11, 13),
  )
  return ticks.reduce((sum, count) => sum + Number(count), 0) * MS_A_TICK
}

async function idleShare(host: Host): Promise<number> {
  const before = cpuMs(host)
  await delay(IDLE_MS)
  return ((cpuMs(host) - before) / IDLE_MS) * 100
}

export default (async (report) => {
  const env = plainShell()
  const [ours, stock, apart, browser] = [
    await startHost({ env }),
    await startHost({ env, stock: true }),
    await startHost({ env, stock: true }),
    await launchBrowser(),
  ]
  try {
    const [ourChat, stockChat] = await Promise.all([fill(ours, { withTerminals: true }), fill(stock)])
    const steps: Record<string, (index: number) => Step> = {
      read: (index) => call('read', { file_path: 'README.md', limit: index + 1 }),
      bash: (index) => bash(`echo ${index}`),
    }
    for (const [tool, step] of Object.entries(steps)) {
      const times = await sideBySide(15, {
        ours: () => stepTime(ourChat, step),
        stock: () => stepTime(stockChat, step),
      })
      report({
        name: `A ${tool} step on a busy host`,
        ours: times.ours,
        unit: 'ms',
        baseline: { name: 'stock', value: times.stock },
        atMost: 1.15,
      })
    }

    let traffic = 0
    const page = await openPage(browser, ours.url, {
      chat: ourChat.id,
      prepare: (fresh) =>
        fresh
          .on('request', (request) => (traffic += Number(request.url().includes('/devdesk/'))))
          .on('websocket', (socket) =>
            socket.on('framesent', () => (traffic += Number(socket.url().includes('/devdesk/')))),
          ),
    })
    await openPage(browser, stock.url, { chat: stockChat.id })
    await openPage(browser, apart.url, { chat: (await fill(apart, { apart: true })).id })
    await delay(SETTLE_MS)
    traffic = 0
    const [used, stockUsed, floor] = await Promise.all([idleShare(ours), idleShare(stock), idleShare(apart)])
    report({ name: 'Idle: the host and every process it started', ours: used, unit: '% of a core', atMost: 1 })
    report({ name: 'Idle: stock', ours: stockUsed, unit: '% of a core' })
    report({ name: 'Idle: its floor, stock with a folder for each chat', ours: floor, unit: '% of a core' })
    report({
      name: 'Idle: requests and messages from the page',
      ours: traffic,
      unit: `in ${IDLE_MS / 1000} s`,
      atMost: 0,
    })
    await page.close()
  } finally {
    await Promise.all([browser.close(), ours.close(), stock.close(), apart.close()])
    rmSync(env.HOME, { recursive: true })
  }
}) satisfies Benchmark
