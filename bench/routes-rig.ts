/** Times each row at the usual size and at ten times that. None may grow faster than its input. */
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { promisify } from 'node:util'
import type { ChatDriver } from '../dev/driver/chat.ts'
import { GIT_IDENTITY, type Files } from '../dev/driver/folders.ts'
import { startHost, type Host } from '../dev/driver/host.ts'
import { call, textOf, type ToolCall } from '../dev/driver/model.ts'
import { plainShell } from '../dev/driver/terminal.ts'
import { median, round, timed, type Benchmark } from './harness.ts'

const SCALE = 10
export const ROUNDS = Array.from({ length: Number(process.env.BENCH_ROUNDS ?? 3) }, (_, at) => at + 1)

export interface Rig {
  host: Host
  /** 1, then 10. */
  scale: number
  /** Adds a sample to a row. */
  note: (name: string, ours: number, floor?: number) => void
  /** Times a job, and the plain way to do the same. */
  time: <Value>(name: string, job: () => Promise<Value>, floor?: () => unknown) => Promise<Value>
  /** The same for a tool's step, whose result must match. Its floor is a step whose tool does nothing. */
  step: (name: string, chat: ChatDriver, tool: ToolCall, wanted: RegExp, floor?: ToolCall) => Promise<void>
}

export function atTwoSizes(usual: string, measure: (rig: Rig) => Promise<void>): Benchmark {
  return async (report) => {
    const rows = new Map<string, { scale: number; ours: number; floor?: number }[]>()
    const env = plainShell()
    const host = await startHost({ env })
    try {
      for (const scale of [1, SCALE]) {
        const note: Rig['note'] = (name, ours, floor) =>
          rows.set(name, [...(rows.get(name) ?? []), { scale, ours, floor }])
        await measure({
          host,
          scale,
          note,
          async time(name, job, floor) {
            const start = performance.now()
            const value = await job()
            note(name, performance.now() - start, floor && (await timed(floor)))
            return value
          },
          async step(name, chat, tool, wanted, floor = call('job_list')) {
            const { requests } = await chat.turn(`Time ${crypto.randomUUID()}.`, [floor, floor, tool])
            const result = textOf(requests[3]!.messages.findLast(({ role }) => role === 'tool')!)
            if (!wanted.test(result)) throw new Error(`${name} gave: ${result.slice(0, 500)}`)
            const took = (at: number): number => requests[at + 1]!.receivedAt - requests[at]!.repliedAt!
            note(name, took(2), took(1))
            host.model.requests.length = 0
          },
        })
      }
    } finally {
      await host.close()
      rmSync(env.HOME, { recursive: true, force: true })
    }
    console.log(`       Usual size: ${usual}. Each ratio is the growth at ${SCALE} times that.`)
    for (const [name, samples] of rows) {
      const at = (scale: number, side: 'ours' | 'floor'): number =>
        median(samples.flatMap((sample) => (sample.scale === scale ? (sample[side] ?? []) : [])))
      const floor = at(1, 'floor') ? ` [floor ${round(at(1, 'floor'))} → ${round(at(SCALE, 'floor'))} ms]` : ''
      const baseline = { name: 'usual', value: at(1, 'ours') }
      report({ name: name + floor, ours: at(SCALE, 'ours'), unit: 'ms', baseline, atMost: SCALE })
    }
  }
}

/** Follows a feed until it has a value that is wanted. */
export async function feed<Value>(
  host: Host,
  name: string,
  key = '',
  wanted = (_value: Value): unknown => true,
): Promise<Value> {
  const socket = new WebSocket(`${host.url.replace('http', 'ws')}/devdesk/socket?to=platform/feeds`)
  const { promise, resolve, reject } = Promise.withResolvers<Value>()
  socket.addEventListener('message', ({ data }) => {
    const { value, error } = JSON.parse(String(data)) as { value: Value; error?: unknown }
    if (error) reject(new Error(`${name}: ${JSON.stringify(error)}`))
    else if (wanted(value)) resolve(value)
  })
  AbortSignal.timeout(60_000).addEventListener('abort', () => reject(new Error(`${name} never had the value.`)))
  await once(socket, 'open')
  socket.send(JSON.stringify({ op: 'follow', feed: name, key }))
  return promise.finally(() => socket.close())
}

export const range = (count: number): number[] => Array.from({ length: count }, (_, at) => at)
export const pathOf = (at: number): string => `packages/包 ${at % 13}/lib/part-${at % 97}/module_${at}.py`

/** `count` Python files of 5 to 200 lines. An edition changes every twentieth line. */
export function modules(count: number, edition = ''): Files {
  const text = (at: number): string =>
    range(5 + ((at * 37) % 196))
      .map((line) => `total_${line} = combine(${at}, ${line})${line % 20 ? '' : edition}\n`)
      .join('')
  return Object.fromEntries(range(count).map((at) => [pathOf(at), text(at)]))
}

/** A job that runs a script. One that blocked this process would miss the host closing its idle connections. */
export const sh = (cwd: string, script: string) => (): Promise<unknown> =>
  promisify(execFile)('sh', ['-ec', script], { cwd, env: { ...process.env, ...GIT_IDENTITY }, maxBuffer: 2 ** 28 })

export async function packedRepo(host: Host, count: number): Promise<string> {
  const repo = host.folder({ ...modules(count), '.gitignore': 'build/\n' })
  await sh(
    repo,
    'git init -qb main; git config gc.auto 0; git add -A; git commit -qm Start; git repack -adq --depth=0',
  )()
  await settle()
  return repo
}

/** Long enough for what follows a checkout to end, and for git to trust its files' times. */
export const settle = (): Promise<void> => delay(1500)
