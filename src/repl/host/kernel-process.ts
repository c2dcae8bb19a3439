// The handle of one kernel process (see kernel-types.ts): it orders the requests, and bounds how long each may take.
import { AsyncResource } from 'node:async_hooks'
import { once } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import type { KernelMessage, Request, Restored, ToolDescription, Variable } from '../kernel-protocol.ts'
import { MAX_CELL_CHARS } from '../kernel-text.ts'
import { RunningCell, STOPPED, type Stop } from './kernel-cell.ts'
import { KernelLink } from './kernel-link.ts'
import { Printed } from './kernel-output.ts'
import type {
  Cell,
  CellResult,
  KernelOptions,
  KernelProcess,
  Snapshot,
  SnapshotOptions,
  StartKernel,
} from './kernel-types.ts'

const BETWEEN_CELLS_CHARS = 2000
const START_MS = 30_000
const SNAPSHOT_MS = 60_000
const VARIABLES_MS = 3000
/** Room beyond the limit on values, for a snapshot's names and sources. */
const HEADER_BYTES = 32 * 2 ** 20

/** A request that is out. It gets the kernel's messages for it, or the reason why the kernel died. */
type Waiter = (answer: KernelMessage | string) => void

class Kernel implements KernelProcess {
  readonly exited: Promise<string>
  private readonly link: KernelLink
  private readonly killAfterMs: number
  private readonly waiters = new Map<number, Waiter>()
  private readonly ready = Promise.withResolvers<void>()
  private queue: Promise<unknown> = this.ready.promise
  /** Snapshots leave the queue while their bytes are still arriving, one after the other. */
  private transfers: Promise<unknown> = Promise.resolve()
  /** Listings skip the queue, so as to work while a cell runs, but they wait for this. */
  private restored: Promise<unknown> = this.ready.promise
  /** The id of the snapshot that the kernel is working on. */
  private unanswered: number | undefined
  private lastId = 0
  private lastCell = 0
  private sentTools: readonly ToolDescription[] | undefined
  private running: { cell: RunningCell; stop: (stop: Stop) => void } | undefined
  private betweenCells = new Printed(BETWEEN_CELLS_CHARS)
  /** Ends the wait for the snapshots that give way to a cell. */
  private cellArrived = new AbortController()
  private mayBeBusy = false
  private onInterrupted: (() => void) | undefined
  private death: string | undefined
  private isDisposed = false

  constructor(options: KernelOptions) {
    this.killAfterMs = options.killAfterMs ?? 1000
    this.link = new KernelLink(options, {
      message: (message) => (message.type === 'ready' ? this.ready.resolve() : this.waiters.get(message.id)?.(message)),
      printed: (text) => (this.running?.cell.printed ?? this.betweenCells).add(text),
      interrupted: () => this.onInterrupted?.(),
    })
    const starting = setTimeout(() => this.link.kill(`did not start within ${START_MS / 1000} s`), START_MS)
    void this.ready.promise.then(() => clearTimeout(starting))
    this.exited = this.link.exited.then((reason) => {
      this.death = reason
      this.ready.resolve()
      this.onInterrupted?.()
      for (const waiter of this.waiters.values()) waiter(reason)
      return reason
    })
  }

  get pid(): number | undefined {
    return this.link.pid
  }

  get alive(): boolean {
    return this.link.alive
  }

  run(cell: Cell): Promise<CellResult> {
    this.clearTheWay()
    const refuse = (error: Stop): CellResult => ({ cell: this.lastCell, logs: [], error, died: !this.alive })
    if (cell.code.length > MAX_CELL_CHARS) {
      const message = `The cell has ${cell.code.length} characters, and the limit is ${MAX_CELL_CHARS}. Put the data in a file.`
      return Promise.resolve(refuse({ kind: 'syntax', message }))
    }
    return new Promise((resolve) => {
      // A cell that is still waiting for its turn is given up at once.
      const giveUp = (): void => resolve(refuse({ kind: 'abort', message: 'The cell was stopped before it started.' }))
      if (cell.signal?.aborted) return giveUp()
      cell.signal?.addEventListener('abort', giveUp)
      void this.inTurn(async () => {
        cell.signal?.removeEventListener('abort', giveUp)
        if (!cell.signal?.aborted) resolve(await this.runNow(cell))
      })
    })
  }

  interrupt(): void {
    if (this.running) return this.running.stop(STOPPED)
    this.clearTheWay()
    void this.inTurn(() => this.interruptNow(++this.lastId, -1))
  }

  async snapshot({ maxBytes, firm = false }: SnapshotOptions): Promise<Snapshot | undefined> {
    const signal = firm ? undefined : this.cellArrived.signal
    this.mayBeBusy ||= !firm
    const taken = Promise.withResolvers<Snapshot | undefined>()
    const givingUp = new AbortController()
    const giveUp = (): void => givingUp.abort()
    const givenUp = once(givingUp.signal, 'abort')
    signal?.addEventListener('abort', giveUp)
    let timer: NodeJS.Timeout | undefined
    const take = async (): Promise<void> => {
      // A callback that is stuck in a loop keeps the kernel from answering. That costs this snapshot, and no state.
      timer = setTimeout(() => {
        taken.reject(new Error(`The REPL took over ${SNAPSHOT_MS / 1000} s to save.`))
        giveUp()
      }, SNAPSHOT_MS).unref()
      await Promise.race([this.transfers, givenUp])
      if (givingUp.signal.aborted) return taken.resolve(undefined)
      const answer = this.ask({ type: 'snapshot', id: (this.unanswered = ++this.lastId), maxBytes, firm })
      this.transfers = answer.then((each) => this.collect(each, maxBytes)).then(taken.resolve, taken.reject)
      await Promise.race([answer.catch(() => {}), givenUp])
    }
    void this.inTurn(take)
    // The timer and the listener would otherwise keep the snapshot's bytes in memory.
    return await taken.promise.finally(() => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', giveUp)
    })
  }

  restore(bytes: Uint8Array): Promise<Restored> {
    const restored = this.inTurn(async () => {
      const stuck = setTimeout(() => this.link.kill(`took over ${SNAPSHOT_MS / 1000} s to restore`), SNAPSHOT_MS)
      const answer = await this.ask({ type: 'restore', id: ++this.lastId, size: bytes.length }, bytes).finally(() =>
        clearTimeout(stuck),
      )
      if (answer.type !== 'restored') throw new Error('The REPL gave no answer to the restore.')
      this.lastCell = Math.max(this.lastCell, answer.restored.cell)
      // Modules that print as they load have said it before.
      await setImmediate()
      this.betweenCells = new Printed(BETWEEN_CELLS_CHARS)
      return answer.restored
    })
    this.restored = this.queue
    return restored
  }

  async variables({ maxBytes }: Pick<SnapshotOptions, 'maxBytes'>): Promise<Variable[] | undefined> {
    await this.restored
    this.mayBeBusy = true
    const id = ++this.lastId
    const late = setTimeout(() => this.waiters.get(id)?.('is busy'), VARIABLES_MS)
    const answer = await this.ask({ type: 'variables', id, maxBytes }).catch(() => undefined)
    clearTimeout(late)
    return answer?.type === 'variables' ? answer.variables : undefined
  }

  async dispose(): Promise<void> {
    this.isDisposed = true
    this.link.kill('was shut down')
    await this.exited
  }

  private clearTheWay(): void {
    if (!this.mayBeBusy) return
    this.link.control({ type: 'yield', id: this.lastId })
    this.cellArrived.abort()
    this.cellArrived = new AbortController()
    this.mayBeBusy = false
  }

  private inTurn<T>(action: () => Promise<T>): Promise<T> {
    const result = this.queue.then(action)
    this.queue = result.catch(() => {})
    return result
  }

  private async runNow(cell: Cell): Promise<CellResult> {
    const id = ++this.lastId
    const number = (this.lastCell = Math.max(this.lastCell + 1, cell.number ?? 0))
    const ending = Promise.withResolvers<Extract<KernelMessage, { type: 'done' }> | string>()
    let interrupted: Promise<unknown> | undefined
    const stop = (why: Stop): void => {
      if (running.stop) return
      running.stop = why
      interrupted = this.interruptNow(id, number, () => {
        // The interrupt may have hit the reading of the request. Sent again, it is answered and does not run.
        if (this.waiters.has(id)) this.link.send({ ...request, code: '' })
        return ending.promise
      })
    }
    const running = new RunningCell(cell, stop)
    const onAbort = (): void => stop(STOPPED)
    const earlier = this.betweenCells.text()
    this.betweenCells = new Printed(BETWEEN_CELLS_CHARS)
    this.running = { cell: running, stop }

    // The pipe's events have the context of whoever started the kernel, and tools need that of this cell's caller.
    const waiter = AsyncResource.bind((answer: KernelMessage | string) => {
      if (typeof answer !== 'string' && answer.type === 'call')
        return void running.call(answer, (reply) => this.link.send(reply))
      running.end()
      if (typeof answer === 'string' || answer.type === 'done') ending.resolve(answer)
      else this.link.kill(`failed (${answer.type === 'failed' ? answer.message : 'it gave the wrong answer'})`)
    })
    this.waiters.set(id, waiter)
    cell.signal?.addEventListener('abort', onAbort)
    const tools = cell.tools === this.sentTools ? undefined : (this.sentTools = cell.tools)
    const { code, env, limits } = cell
    const request: Request & { type: 'run' } = {
      type: 'run',
      id,
      cell: number,
      code,
      outputChars: limits.outputChars,
      tools,
      env,
    }
    this.link.send(request)
    running.start()
    if (this.death !== undefined) waiter(this.death)

    const answer = await ending.promise
    cell.signal?.removeEventListener('abort', onAbort)
    this.waiters.delete(id)
    if (this.isDisposed) running.stop ??= STOPPED
    // What it printed was written before its answer, but to another pipe, which may be read later in this turn.
    await setImmediate()
    this.running = undefined
    await interrupted
    return running.result(number, this.alive ? answer : await this.exited, earlier)
  }

  /** Resolves when the watchdog has done its work and `settle` has too, or else the kernel has been killed. */
  private async interruptNow(id: number, cell: number, settle?: () => Promise<unknown>): Promise<void> {
    if (this.death !== undefined) return
    let isDone = false
    // If the host itself was held up, the answer may be waiting to be read.
    const killIfBlocked = (): Promise<unknown> =>
      setImmediate().then(() => isDone || this.link.kill('was blocked in native code, so it was killed'))
    const fallback = setTimeout(() => void setImmediate().then(killIfBlocked), this.killAfterMs)
    const acknowledged = new Promise<void>((resolve) => (this.onInterrupted = resolve))
    this.link.control({ type: 'interrupt', id, cell })
    await acknowledged
    await setImmediate()
    // A snapshot that the interrupt cut short will never be answered.
    if (this.unanswered !== undefined) this.waiters.get(this.unanswered)?.({ type: 'yielded', id: this.unanswered })
    await settle?.()
    isDone = true
    clearTimeout(fallback)
  }

  /** The kernel's next message about a request. Rejects when that reports a failure, or the kernel dies. */
  private answerTo(id: number): Promise<KernelMessage> {
    return new Promise((resolve, reject) => {
      const waiter: Waiter = (answer) => {
        this.waiters.delete(id)
        if (typeof answer === 'string') reject(new Error(`The REPL's process ${answer}.`))
        else if (answer.type === 'failed') reject(new Error(answer.message))
        else resolve(answer)
      }
      if (this.death === undefined) this.waiters.set(id, waiter)
      else waiter(this.death)
    })
  }

  private ask(request: Request & { id: number }, bytes?: Uint8Array): Promise<KernelMessage> {
    this.link.send(request, bytes)
    return this.answerTo(request.id)
  }

  private async collect(answer: KernelMessage, maxBytes: number): Promise<Snapshot | undefined> {
    this.unanswered = undefined
    if (answer.type !== 'snapshot') return undefined
    const { id, size, cell, lost } = answer
    const interruption = this.answerTo(id)
    if (size === 0 || size > maxBytes + HEADER_BYTES) {
      this.link.kill('announced a snapshot of an impossible size')
      await interruption
    }
    const bytes = await Promise.race([this.link.receive(size), interruption.then(() => undefined)])
    this.waiters.delete(id)
    return bytes && { bytes, cell, lost }
  }
}

export const startKernel: StartKernel = (options) => new Kernel(options)
