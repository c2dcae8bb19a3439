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
const IDLE_MS = 10_000
const MS_A_TICK = 10

async function fill(host: Host, withTerminals: boolean): Promise<ChatDriver> {
  const repo = host.repo()
  for (let count = 1; count < CHATS; count++) {
    const ptc = count <= KERNELS
    const chat = await host.newChat(repo, { ptc })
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

export default (async (report) => {
  const env = plainShell()
  const [ours, stock, browser] = [
    await startHost({ env }),
    await startHost({ env, stock: true }),
    await launchBrowser(),
  ]
  try {
    const [ourChat, stockChat] = await Promise.all([fill(ours, true), fill(stock, false)])
    const steps: Record<string, (index: number) => Step> = {
      read: (index) => call('read', { file_path: 'README.md', limit: index + 1 }),
      bash: (index) => bash(`echo ${index}`),
    }
    for (const [tool, step] of Object.entries(steps)) {
      const times = await sideBySide(5, { ours: () => stepTime(ourChat, step), stock: () => stepTime(stockChat, step) })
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
    await delay(IDLE_MS)
    traffic = 0
    const before = cpuMs(ours)
    await delay(IDLE_MS)
    report({
      name: 'Idle: the host, its shells and kernels',
      ours: ((cpuMs(ours) - before) / IDLE_MS) * 100,
      unit: '% of a core',
      atMost: 1,
    })
    report({ name: 'Idle: requests and messages from the page', ours: traffic, unit: 'in 10 s', atMost: 0 })
    await page.close()
  } finally {
    await Promise.all([browser.close(), ours.close(), stock.close()])
    rmSync(env.HOME, { recursive: true })
  }
}) satisfies Benchmark
