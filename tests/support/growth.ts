/** Tells linear from quadratic work by processor time, which a loaded machine does not stretch as it does the clock. */
import { expect } from 'vitest'
import { FULL } from './fuzz.ts'

const FACTOR = 8
/** Collections and compilation make shorter times meaningless. */
const NOISE_MS = 50

function timeOf(work: () => void): number {
  const before = process.cpuUsage()
  work()
  return process.cpuUsage(before).user / 1000
}

/** Runs `work` at `size`. At full size it also runs eight times as much, which may take 24 times as long and not 64. */
export function expectLinear(size: number, work: (size: number) => void): void {
  const small = timeOf(() => work(size))
  if (FULL) expect(timeOf(() => work(FACTOR * size))).toBeLessThan(3 * FACTOR * Math.max(small, NOISE_MS))
}
