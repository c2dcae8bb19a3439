/**
 * Who is looking at a tab. A viewer gets a snapshot, then every frame in order. The slowest one sets the program's
 * pace; one that is hidden or silent is left out and gets a new snapshot when it returns.
 */
import type { HostMessage, Size } from '../protocol.ts'

/** The unconfirmed output at which the program waits. Everything in flight is parsed before Ctrl+C shows. */
const WINDOW = { maxBytes: 128 * 1024, minBytes: 16 * 1024, lines: 2048 }
const SAMPLE_BYTES = 1024
export const SILENCE_MS = 15_000

export interface Viewer {
  /** The bytes are valid only during the call. */
  send(message: HostMessage | Buffer): void
  /** The tab is gone. */
  dismiss(): void
}

export interface Viewed {
  /** Undefined while the tab is stopped. */
  snapshot(): (Size & { bytes: Buffer }) | undefined
  /** The visible viewers have room for this much. */
  fit(size: Size): void
  hold(held: boolean): void
}

interface Seat {
  /** Undefined while it is hidden. */
  room: Size | undefined
  unconfirmed: number
  /** It has missed something. */
  behind: boolean
  silent: boolean
  silence?: NodeJS.Timeout
}

/** Short lines cost a viewer far more a byte than long ones, so fewer of their bytes may be in flight. */
function windowFor(frame: Buffer): number {
  let lines = 0
  for (let at = 0; at < SAMPLE_BYTES; at++) if (frame[at] === 0x0a) lines++
  return Math.max(Math.min((WINDOW.lines * SAMPLE_BYTES) / lines, WINDOW.maxBytes), WINDOW.minBytes)
}

const follows = (seat: Seat): boolean => !!seat.room && !seat.silent && !seat.behind

export class Viewers {
  readonly #seats = new Map<Viewer, Seat>()
  readonly #viewed: Viewed
  #held = false
  #window = WINDOW.maxBytes

  constructor(viewed: Viewed) {
    this.#viewed = viewed
  }

  /** The viewer is visible with this much room, or hidden. */
  show(viewer: Viewer, room: Size | undefined): void {
    const seat = this.#seats.get(viewer) ?? { room, unconfirmed: 0, behind: true, silent: false }
    this.#seats.set(viewer, Object.assign(seat, { room }))
    this.#rearrange()
  }

  confirm(viewer: Viewer, bytes: number): void {
    const seat = this.#seats.get(viewer)
    if (!seat) return
    seat.unconfirmed = Math.max(seat.unconfirmed - bytes, 0)
    seat.silence?.refresh()
    if (seat.silent && seat.unconfirmed < WINDOW.minBytes) {
      seat.silent = false
      this.#rearrange()
    } else this.#pace()
  }

  leave(viewer: Viewer): void {
    clearTimeout(this.#seats.get(viewer)?.silence)
    this.#seats.delete(viewer)
    this.#rearrange()
  }

  broadcast(message: HostMessage | Buffer): void {
    if (Buffer.isBuffer(message) && message.length >= SAMPLE_BYTES) this.#window = windowFor(message)
    for (const [viewer, seat] of this.#seats) {
      if (!follows(seat)) seat.behind = true
      else {
        viewer.send(message)
        if (Buffer.isBuffer(message)) seat.unconfirmed += message.length
      }
    }
    this.#pace()
  }

  /** The screen and the program were replaced. */
  redraw(): void {
    this.#held = false
    for (const seat of this.#seats.values()) seat.behind = true
    this.#rearrange()
  }

  dismiss(): void {
    for (const [viewer, seat] of this.#seats) {
      clearTimeout(seat.silence)
      viewer.dismiss()
    }
    this.#seats.clear()
    this.#pace()
  }

  #rearrange(): void {
    const present = [...this.#seats].filter(([, seat]) => seat.room && !seat.silent)
    const least = (side: keyof Size): number => Math.min(...present.map(([, seat]) => seat.room?.[side] ?? 0))
    if (present.length > 0) this.#viewed.fit({ cols: least('cols'), rows: least('rows') })
    let snapshot: ReturnType<Viewed['snapshot']>
    for (const [viewer, seat] of present) {
      if (!seat.behind) continue
      snapshot ??= this.#viewed.snapshot()
      if (!snapshot) break
      viewer.send({ type: 'snapshot', cols: snapshot.cols, rows: snapshot.rows })
      viewer.send(snapshot.bytes)
      seat.unconfirmed += snapshot.bytes.length
      seat.behind = false
    }
    this.#pace()
  }

  #pace(): void {
    let held = false
    for (const seat of this.#seats.values()) {
      if (follows(seat) && seat.unconfirmed >= this.#window) {
        held = true
        seat.silence ??= setTimeout(() => {
          seat.silent = true
          this.#rearrange()
        }, SILENCE_MS)
      } else {
        clearTimeout(seat.silence)
        seat.silence = undefined
      }
    }
    if (held !== this.#held) this.#viewed.hold((this.#held = held))
  }
}
