/** Decides when one kernel's state is captured and written, so that neither is on a cell's path. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Entry } from './snapshots.ts'
import type { KernelProcess, Snapshot } from './kernel-types.ts'

/** A state this small is captured after every cell, while DSH is busy asking the model. */
const SMALL_BYTES = 512 * 1024
const SMALL_MS = 500
/** A larger one waits for a pause, as does every write to disk: DSH is flushing its own log just after a cell. */
const PAUSE_MS = 400
/** Cells that never pause still reach the disk this often. */
const MAX_UNWRITTEN_MS = 5000

export interface KeeperOptions {
  kernel: KernelProcess
  maxBytes(): number
  write(entry: Pick<Entry, 'position' | 'turn' | 'lost'>, bytes: Uint8Array): Promise<void>
  report(error: unknown): void
}

export class Keeper {
  readonly #options: KeeperOptions
  /** Where the last finished cell stands. Undefined until this kernel has run one, when the disk is as good. */
  #latest?: Pick<Entry, 'position' | 'turn'>
  #turnOpen = false
  #running = false
  #captured = true
  #small = true
  #capturing?: Promise<void>
  #unwritten?: Snapshot & Pick<Entry, 'position' | 'turn'> & { since: number }
  #writing: Promise<void> = Promise.resolve()
  #pause?: NodeJS.Timeout

  constructor(options: KeeperOptions) {
    this.#options = options
  }

  /** Gives the capture of a small state a moment to finish. A larger one gives way to the cell. */
  async beforeCell(): Promise<void> {
    this.#running = true
    clearTimeout(this.#pause)
    if (this.#small && this.#capturing) await Promise.race([this.#capturing, sleep(SMALL_MS, 0, { ref: false })])
  }

  afterCell(position: number): void {
    this.#latest = { position, turn: (this.#turnOpen && this.#latest?.turn) || position }
    this.#turnOpen = true
    this.#running = this.#captured = false
    if (this.#small) this.#inBackground(this.#capture(false))
    if (this.#unwritten && this.#unwritten.since < Date.now() - MAX_UNWRITTEN_MS) this.#inBackground(this.#write())
    this.#pause = setTimeout(() => this.#inBackground(this.save(false)), PAUSE_MS).unref()
  }

  turnEnded(): void {
    if (!this.#turnOpen) return
    this.#turnOpen = false
    // Promises and timers may have changed the state since the last cell.
    if (this.#small) this.#captured = false
    this.#inBackground(this.save(false))
  }

  /** Puts the newest state that can be had on disk. While a cell runs, that is the last one captured. */
  async save(firm = true): Promise<void> {
    clearTimeout(this.#pause)
    try {
      if (this.#capturing) await this.#capturing
      if (!this.#captured) await this.#capture(firm)
    } finally {
      await this.#write()
    }
  }

  /** Saves for the last time, with whatever timers have changed since the last capture. */
  saveFinally(): Promise<void> {
    this.#captured = false
    // A callback that is stuck in a loop would keep the kernel from answering.
    if (this.#latest) this.#options.kernel.interrupt()
    return this.save()
  }

  #inBackground(work: Promise<void>): void {
    work.catch((error: unknown) => this.#options.report(error))
  }

  async #capture(firm: boolean): Promise<void> {
    const { kernel } = this.#options
    const latest = this.#latest
    if (!latest || this.#running || !kernel.alive) return
    const started = performance.now()
    const capture = kernel.snapshot({ maxBytes: this.#options.maxBytes(), firm }).then((snapshot) => {
      this.#small = performance.now() - started < SMALL_MS && (snapshot?.bytes.length ?? 0) < SMALL_BYTES
      if (!snapshot) return
      this.#captured = latest === this.#latest
      this.#unwritten = { ...snapshot, ...latest, since: this.#unwritten?.since ?? Date.now() }
    })
    const settled = (this.#capturing = capture.catch(() => {}))
    await settled
    if (this.#capturing === settled) this.#capturing = undefined
    // The death of a kernel is told to the model with what it rolled back.
    if (kernel.alive) await capture
  }

  #write(): Promise<void> {
    const write = async (): Promise<void> => {
      const snapshot = this.#unwritten
      if (!snapshot) return
      snapshot.since = Date.now()
      const { position, turn, lost, bytes } = snapshot
      await this.#options.write({ position, turn, lost }, bytes)
      if (this.#unwritten === snapshot) this.#unwritten = undefined
    }
    return (this.#writing = this.#writing.then(write, write))
  }
}
