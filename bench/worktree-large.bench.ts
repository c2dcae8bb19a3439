/** One round, since each writes 240,000 files, after the project's own 80,000. */
import type { Benchmark } from './harness.ts'
import { measureStart, withHost } from './worktree-measures.ts'

export default ((report) => withHost((host) => measureStart(host, report, 80_000, 1))) satisfies Benchmark
