// The memory that the main thread and the watchdog share: the only way to reach a thread that is busy.

/** The id of the latest request that must stop. */
export const STOP = 0
/** The id of the latest snapshot or listing that must give way. */
export const YIELD = 1
/** The number of the watchdog's latest nudge that the main thread has acted on. */
export const HEARD = 2

export type Signals = Int32Array<SharedArrayBuffer>

export function createSignals(): Signals {
  return new Int32Array(new SharedArrayBuffer(3 * Int32Array.BYTES_PER_ELEMENT))
}

/** Tells the watchdog which cell started a child process. */
export interface Spawned {
  pid: number
  /** Absent once it has ended. */
  cell?: number
}
