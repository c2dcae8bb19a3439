/** From `/try` to the attempt's first model request, against a plain `git worktree add` of the same repository. */
import { join } from 'node:path'
import { git, writeFiles } from '../dev/driver/folders.ts'
import { startHost } from '../dev/driver/host.ts'
import { runCode, textOf, type ModelRequest } from '../dev/driver/model.ts'
import { median, sideBySide, timed, type Benchmark } from './harness.ts'
import { project, settle } from './worktree-measures.ts'

const FILES = Number(process.env.BENCH_FILES ?? 8000)
const ROWS = 50_000
/** A kilobyte a row. */
const FILL = `const rows = Array.from({ length: ${ROWS} }, (_, id) => ({ id, text: require('node:crypto').randomBytes(500).toString('hex') })); 0`

export default (async (report) => {
  const host = await startHost()
  try {
    const repo = project(host, FILES)
    const main = await host.newChat(repo, { ptc: true })
    await main.run(runCode(FILL))
    writeFiles(await main.folder(), { 'src/p0/m0/f0.ts': 'edited\n', 'notes.md': 'untracked\n' })
    await settle().then(settle)

    let made = 0
    const firstCells: number[] = []
    async function attempt(): Promise<number> {
      const instruction = `Another way, number ${++made}.`
      const [first, second] = [Promise.withResolvers<ModelRequest>(), Promise.withResolvers<ModelRequest>()]
      host.model.script(instruction, [
        (request) => (first.resolve(request), runCode('rows.length')),
        (request) => (second.resolve(request), 'Done.'),
      ])
      const start = performance.now()
      await host.api.command(main.id, `/try ${instruction}`)
      const { messages, receivedAt } = await second.promise
      const result = textOf(messages.findLast(({ role }) => role === 'tool')!)
      if (!result.includes(String(ROWS))) throw new Error(`The attempt lacks the variables: ${result}`)
      firstCells.push(receivedAt - start)
      return (await first.promise).receivedAt - start
    }
    const settled = (measure: () => Promise<number>) => () => measure().finally(settle)
    const { plain, ours } = await sideBySide(5, {
      plain: settled(() =>
        timed(() => git(repo, 'worktree', 'add', '-q', '-b', `plain-${++made}`, join(repo, `../plain-${made}`))),
      ),
      ours: settled(attempt),
    })
    const baseline = { name: 'git worktree add', value: plain }
    const name = `/try on ${FILES.toLocaleString('en')} files and 50 MB of variables`
    report({ name: `${name}, first model request`, ours, unit: 'ms', baseline, atMost: 1.5 })
    report({ name: `${name}, first cell's result`, ours: median(firstCells), unit: 'ms', baseline })
  } finally {
    await host.close()
  }
}) satisfies Benchmark
