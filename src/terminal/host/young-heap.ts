/**
 * Keeps a flood from growing the host. V8 collects its young heap only when that is full, and DSH's start-up has
 * enlarged it to as much as 128 MB, so even the few objects that xterm makes for a line end up touching all of it.
 * Collecting early reuses its first pages, and is quick because next to nothing in them is alive.
 */
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

const EVERY = { bytes: 256 * 1024, ms: 100 }

type Collect = (options: { type: 'minor' }) => unknown

let collect: Collect | undefined
let bytes = 0
let notBefore = 0

/** The flag is on only while one private context is made, so no other code gains a `gc`. */
function collector(): Collect {
  if (globalThis.gc) return globalThis.gc
  // An embedder may have frozen the flags, and changing one would then end the process.
  if (process.versions.electron) return () => {}
  setFlagsFromString('--expose-gc')
  try {
    return runInNewContext('globalThis.gc ?? (() => {})') as Collect
  } finally {
    setFlagsFromString('--no-expose-gc')
  }
}

/** Counts the output of every tab. */
export function sweepAfter(parsed: number): void {
  bytes += parsed
  if (bytes < EVERY.bytes || performance.now() < notBefore) return
  collect ??= collector()
  collect({ type: 'minor' })
  bytes = 0
  notBefore = performance.now() + EVERY.ms
}
