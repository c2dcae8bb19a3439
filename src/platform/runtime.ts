/** Starts and stops parts (features, flows, platform services) as their switches, ports and needs allow. */
import type { Scope } from '../dsh/ports/scope.ts'
import type { PortSource } from '../dsh/ports/source.ts'
import { messageOf } from './failure.ts'
import { createScope, type OwnedScope } from './scope.ts'

export type Status =
  | { state: 'on' | 'off' | 'starting' }
  /** `reason` names what DSH lacks, the part that is needed, or the error. */
  | { state: 'unavailable' | 'waiting' | 'failed'; reason: string }

export interface Part<Ports> {
  id: string
  ports: readonly (keyof Ports)[]
  /** The ids of parts that must be on. Each comes earlier in the list. */
  needs: readonly string[]
  enabled(): boolean
  /** `ports` holds only those listed above. The result is the part's public interface. */
  start(scope: Scope, ports: Ports, need: (id: string) => unknown): unknown
}

export interface Runtime {
  /** Brings every part into line with its switch, ports and needs. Never rejects. */
  reconcile(): Promise<void>
  statuses(): Record<string, Status>
  close(): Promise<void>
}

interface Slot<Ports> {
  part: Part<Ports>
  status: Status
  running?: { scope: OwnedScope; api: unknown; stale: boolean }
}

/** One part that hangs must not keep the others from being switched. */
const START_TIMEOUT_MS = 30_000

export function createRuntime<Ports>(
  source: PortSource<Ports>,
  parts: Part<Ports>[],
  events: { changed(): void; failed(id: string, error: unknown): void },
): Runtime {
  const slots = new Map<string, Slot<Ports>>(parts.map((part) => [part.id, { part, status: { state: 'starting' } }]))
  let closed = false
  let last = Promise.resolve()
  let queued: Promise<void> | undefined

  const missing = (part: Part<Ports>): string =>
    [...new Set(part.ports.flatMap((name) => source.missing(name) ?? []))].join(', ')

  function obstacle(part: Part<Ports>): Status | undefined {
    if (closed || !part.enabled()) return { state: 'off' }
    const reason = missing(part)
    if (reason) return { state: 'unavailable', reason }
    const absent = part.needs.find((id) => !slots.get(id)?.running)
    if (absent === undefined) return undefined
    const cause = slots.get(absent)?.status
    return cause?.state === 'unavailable' ? cause : { state: 'waiting', reason: absent }
  }

  async function start(slot: Slot<Ports>): Promise<Status> {
    const { part } = slot
    const scope = createScope((error) => events.failed(part.id, error))
    const late = Promise.withResolvers<never>()
    const timer = setTimeout(
      () => late.reject(new Error(`It did not start in ${START_TIMEOUT_MS / 1000} s.`)),
      START_TIMEOUT_MS,
    )
    try {
      const ports = Object.fromEntries(part.ports.map((name) => [name, source.open(name, scope)])) as Ports
      const api = await Promise.race([part.start(scope, ports, (id) => slots.get(id)?.running?.api), late.promise])
      slot.running = { scope, api, stale: false }
      return { state: 'on' }
    } catch (error) {
      events.failed(part.id, error)
      await scope.close()
      return { state: 'failed', reason: messageOf(error) }
    } finally {
      clearTimeout(timer)
    }
  }

  async function pass(): Promise<void> {
    const stopping = new Set<string>()
    for (const [id, { part, running }] of slots) {
      if (running && (running.stale || obstacle(part) || part.needs.some((need) => stopping.has(need))))
        stopping.add(id)
    }
    for (const id of [...stopping].reverse()) {
      const slot = slots.get(id)!
      await slot.running?.scope.close()
      slot.running = undefined
    }
    const steps = new Map<string, Promise<void>>()
    const step = async (slot: Slot<Ports>): Promise<void> => {
      await Promise.all(slot.part.needs.flatMap((id) => steps.get(id) ?? []))
      if (slot.running) return
      // A failed part is tried again only after it has been switched off, or a port has come back.
      slot.status = obstacle(slot.part) ?? (slot.status.state === 'failed' ? slot.status : await start(slot))
    }
    for (const [id, slot] of slots) steps.set(id, step(slot))
    await Promise.all(steps.values())
    events.changed()
  }

  function reconcile(): Promise<void> {
    queued ??= last = last.then(() => {
      queued = undefined
      return pass()
    })
    return queued
  }

  const stopWatching = source.onChange(() => {
    // A service that is replaced is back by the next pass, but the part still holds the old one.
    const inUse = [...slots.values()].flatMap(({ part, running }) => (running ? [{ part, running }] : []))
    const gone = [...new Set(inUse.flatMap(({ part }) => part.ports))].filter((name) => source.missing(name))
    for (const { part, running } of inUse) running.stale ||= part.ports.some((name) => gone.includes(name))
    void reconcile()
  })

  return {
    reconcile,
    statuses: () => Object.fromEntries([...slots].map(([id, { status }]) => [id, status])),
    async close() {
      closed = true
      await stopWatching()
      await reconcile()
    },
  }
}
