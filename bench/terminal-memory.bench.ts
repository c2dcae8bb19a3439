/** How far the host grows while a terminal that starts empty shows 300 MB. */
import { writeFiles } from '../dev/driver/folders.ts'
import { residentMb } from '../dev/driver/processes.ts'
import { openTerminal } from '../dev/driver/terminal.ts'
import type { Benchmark } from './harness.ts'
import { colouredLine, logOf, timeCommand, withRig } from './terminal-rig.ts'

const benchmark: Benchmark = (report) =>
  withRig(async ({ host, folder, ours }) => {
    writeFiles(folder, { log: logOf(30_000_000, colouredLine) })
    const page = await ours()
    await openTerminal(page)
    const before = residentMb(host.process.pid)
    let peak = before
    const sampler = setInterval(() => (peak = Math.max(peak, residentMb(host.process.pid))), 250)
    const { ms } = await timeCommand(page, 'for i in {1..10}; do cat log; done').finally(() => clearInterval(sampler))
    report({ name: 'peak host memory growth over 300 MB of output', ours: peak - before, unit: 'MB', atMost: 40 })
    report({ name: 'time for 300 MB', ours: ms, unit: 'ms' })
  })

export default benchmark
