// Numbering the objects takes heap too, and a snapshot must never be what exhausts it.
import { getHeapStatistics, setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

/** V8's own figure includes the young generation, which cannot hold what lives long. */
const LIMIT = Number(/--max-old-space-size=(\d+)/.exec(process.execArgv.join(' '))?.[1] ?? Infinity) * 2 ** 20
const WORTH_COLLECTING = 0.85
const FULL = 0.8

const usedShare = (): number => getHeapStatistics().used_heap_size / LIMIT
let collect: (() => void) | undefined

export function isHeapFull(): boolean {
  if (usedShare() < WORTH_COLLECTING) return false
  setFlagsFromString('--expose-gc')
  ;(collect ??= runInNewContext('gc') as () => void)()
  return usedShare() > FULL
}
