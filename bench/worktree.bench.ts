import type { Benchmark } from './harness.ts'
import { measureListing, measureStart, withHost } from './worktree-measures.ts'

export default ((report) =>
  withHost(async (host) => {
    await measureListing(host, report)
    await measureStart(host, report, 8000, 5)
  })) satisfies Benchmark
