// Knows which cell the running code descends from, across timers and promises, and ends the code of stopped cells.
import { AsyncLocalStorage } from 'node:async_hooks'
import { STOP, type Signals } from './signals.ts'

export interface Flow {
  /** The id of the request that started it. */
  readonly id: number
  readonly cell: number
  stopped: boolean
}

/** Unwinds the code of a stopped cell. It is never reported as a stray error. */
export class Stopped extends Error {
  override name = 'AbortError'

  constructor(flow: Flow) {
    super(`Cell ${flow.cell} was stopped, and so was the work that it had started.`)
  }
}

export class Flows {
  private readonly storage = new AsyncLocalStorage<Flow>()
  private readonly signals: Signals
  private anyStopped = false

  constructor(signals: Signals) {
    this.signals = signals
  }

  get current(): Flow | undefined {
    return this.storage.getStore()
  }

  run(flow: Flow, action: () => void): void {
    this.storage.run(flow, action)
  }

  stop(flow: Flow): void {
    flow.stopped = true
    this.anyStopped = true
  }

  isStopped(flow: Flow | undefined): flow is Flow {
    return flow !== undefined && (flow.stopped || flow.id === this.signals[STOP])
  }

  /** Runs after every `await` and at every `catch` in a cell. */
  readonly guard = <T>(value?: T): T | undefined => {
    if (this.anyStopped || this.signals[STOP] !== 0) {
      const flow = this.current
      if (this.isStopped(flow)) throw new Stopped(flow)
    }
    return value
  }

  /** The timer functions as cells see them: a stopped cell can set no timer, and its intervals end. */
  timers(): Record<string, unknown> {
    const guarded = (name: 'setTimeout' | 'setInterval' | 'setImmediate'): unknown =>
      new Proxy(globalThis[name], {
        apply: (_, __, [callback, ...rest]: unknown[]): unknown => {
          this.guard()
          const repeats = name === 'setInterval' && typeof callback === 'function'
          const tick = (...args: unknown[]): unknown =>
            this.isStopped(this.current)
              ? clearInterval(timer as NodeJS.Timeout)
              : Reflect.apply(callback as () => void, timer, args)
          const timer: unknown = Reflect.apply(globalThis[name], undefined, [repeats ? tick : callback, ...rest])
          return timer
        },
      })
    return {
      setTimeout: guarded('setTimeout'),
      setInterval: guarded('setInterval'),
      setImmediate: guarded('setImmediate'),
    }
  }
}
