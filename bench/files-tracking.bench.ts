/** What tracking adds to a tool step: from the model's reply to its next request, with Files on and off. */
import { setTimeout } from 'node:timers/promises'
import { git } from '../dev/driver/folders.ts'
import { startHost } from '../dev/driver/host.ts'
import { bash, write, type Step } from '../dev/driver/model.ts'
import { median, type Benchmark } from './harness.ts'

const STEPS = 16
/** Short enough that scans overlap the steps, as they would not with a real model. */
const THINKING_MS = 40

const benchmark: Benchmark = async (report) => {
  const host = await startHost({ config: { worktree: { enabled: false } } })
  try {
    for (const count of [8000, 80_000]) {
      const project = host.repo(
        Object.fromEntries(
          Array.from({ length: count }, (_, at) => [`d${at % 40}/e${at % 101}/f${at}.txt`, `${at % 500}\n`]),
        ),
      )
      await setTimeout(1000)
      git(project, 'status')
      const samples = { on: { write: [], bash: [] }, off: { write: [], bash: [] } } as Record<
        'on' | 'off',
        Record<'write' | 'bash', number[]>
      >
      const waits: number[] = []
      for (const [round, state] of (['on', 'off', 'off', 'on'] as const).entries()) {
        await host.configure('files', { enabled: state === 'on' })
        const steps = Array.from({ length: STEPS }, (_, at): Step => async () => {
          await setTimeout(THINKING_MS)
          return at % 2 ? write(`new${round}-${at}.txt`, 'text\n') : bash(`echo x >> d0/e0/made${at}.txt`)
        })
        const { requests } = await (await host.newChat(project)).turn('Work.', steps)
        const [first, ...times] = requests.slice(1).map(({ receivedAt }, at) => receivedAt - requests[at]!.repliedAt!)
        if (state === 'on') waits.push(first!)
        for (const [at, time] of times.entries()) samples[state][at % 2 ? 'bash' : 'write'].push(time)
      }
      const size = `${count.toLocaleString('en')} files`
      for (const tool of ['write', 'bash'] as const) {
        const [ours, value] = [median(samples.on[tool]), median(samples.off[tool])]
        const atMost = Number(Math.max(1.1, 1 + 10 / value).toFixed(2))
        report({ name: `${tool} step, ${size}`, ours, unit: 'ms', baseline: { name: 'untracked', value }, atMost })
      }
      report({ name: `first shell step with its wait for the baseline, ${size}`, ours: Math.min(...waits), unit: 'ms' })
    }
  } finally {
    await host.close()
  }
}

export default benchmark
