/** Gives each worktree a range of ports that no other has, and keeps it. */
import { createHash } from 'node:crypto'
import { createServer } from 'node:net'
import * as z from 'zod'
import { codeOf, Failure } from '../../platform/failure.ts'
import type { Store } from '../../platform/host/store.ts'
import { createTurns } from '../../platform/turns.ts'
import type { PortRange } from './protocol.ts'

/** Above the ports that browsers block, and below those that Kubernetes and the system hand out. */
const LOWEST = 20_000
const SIZE = 10
const COUNT = 1000
/** On Linux a loopback address also clashes with a wildcard one. Elsewhere each must be tried. */
const ADDRESSES = ['127.0.0.1', '::1', ...(process.platform === 'linux' ? [] : ['0.0.0.0', '::'])]
const ALL_TAKEN = {
  en: `No ${SIZE} ports in a row are free from ${LOWEST} on, so this worktree has no PORT.`,
  zh: `从 ${LOWEST} 起没有连续 ${SIZE} 个空闲端口，因此此工作树没有 PORT。`,
}

export interface Holder {
  branch: string
  path: string
}

export interface RangesNeeds {
  store: Store
  stateOf(path: string): 'present' | 'removed' | 'gone'
  changed(): void
  isFree?(port: number): Promise<boolean>
}

export interface Ranges {
  /** Undefined while the worktree has no range, or its range is being checked. */
  peek(holder: Holder): PortRange | undefined
  of(holder: Holder): Promise<PortRange>
  /** For a worktree that was away: it keeps its range unless another program has moved in. */
  recheck(holder: Holder): Promise<PortRange>
}

function canListen(port: number, host: string): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy())
    // A system without IPv6 fails in another way, and nobody else can listen there either.
    server.on('error', (error) => resolve(codeOf(error) !== 'EADDRINUSE' && codeOf(error) !== 'EACCES'))
    server.listen({ port, host }, () => server.close(() => resolve(true)))
  })
}

async function isPortFree(port: number): Promise<boolean> {
  for (const host of ADDRESSES) if (!(await canListen(port, host))) return false
  return true
}

const rangeFrom = (first: number): PortRange => ({ first, last: first + SIZE - 1 })

export async function loadRanges(needs: RangesNeeds): Promise<Ranges> {
  const schema = z.object({ path: z.string(), first: z.int().min(1024).max(65_000) })
  const stored = needs.store.collection({ name: 'worktree-ports', version: 1, schema })
  const held = await stored.all()
  const settling = new Map<string, Promise<PortRange>>()
  const inTurn = createTurns()

  async function isFree(first: number): Promise<boolean> {
    const ports = Array.from({ length: SIZE }, (_, index) => first + index)
    return (await Promise.all(ports.map((port) => (needs.isFree ?? isPortFree)(port)))).every(Boolean)
  }

  async function takeBack(state: 'removed' | 'gone'): Promise<void> {
    for (const [branch, { path }] of held) {
      if (needs.stateOf(path) !== state) continue
      held.delete(branch)
      await stored.delete(branch)
    }
  }

  /** The search starts from the path, so that two DSH homes, which cannot see each other's records, rarely meet. */
  async function find(path: string): Promise<number | undefined> {
    const taken = new Set([...held.values()].map(({ first }) => first))
    const start = createHash('sha256').update(path).digest().readUInt32BE()
    for (let step = 0; step < COUNT; step++) {
      const first = LOWEST + ((start + step) % COUNT) * SIZE
      if (!taken.has(first) && (await isFree(first))) return first
    }
    return undefined
  }

  async function assign({ branch, path }: Holder): Promise<PortRange> {
    const own = held.get(branch)
    if (own?.path === path && (await isFree(own.first))) return rangeFrom(own.first)
    await takeBack('gone')
    const first = (await find(path)) ?? (await takeBack('removed').then(() => find(path)))
    if (first === undefined) throw new Failure(503, 'no-ports', ALL_TAKEN)
    // Held before it is stored: a full disk costs the range only at the next restart.
    held.set(branch, { path, first })
    await stored.put(branch, { path, first }).finally(() => needs.changed())
    return rangeFrom(first)
  }

  function recheck(holder: Holder): Promise<PortRange> {
    const job =
      settling.get(holder.branch) ??
      inTurn('assign', () => assign(holder)).finally(() => settling.delete(holder.branch))
    settling.set(holder.branch, job)
    return job
  }

  function peek({ branch, path }: Holder): PortRange | undefined {
    const own = held.get(branch)
    return own?.path === path && !settling.has(branch) ? rangeFrom(own.first) : undefined
  }

  return { peek, recheck, of: async (holder) => peek(holder) ?? recheck(holder) }
}
