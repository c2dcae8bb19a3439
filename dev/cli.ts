/** The tasks behind the npm scripts. bootstrap.js has put the toolchain on PATH. */
import { build } from './build/build.ts'
import { pack } from './build/pack.ts'
import { ensureTestPrograms } from './programs.ts'
import { run } from './run.ts'

const [task = '', ...args] = process.argv.slice(2)

const tasks: Record<string, () => unknown> = {
  prepare: () => build(),
  build: () => build(),
  pack: async () => console.log(await pack()),
  format: () => run('prettier', '--write', '--log-level', 'warn', '.'),
  start: async () => (await import('./start.ts')).start(args[0]),
  test() {
    // With arguments, only the tests that they select run.
    if (args.length === 0) {
      run('oxlint', '--type-aware')
      run('prettier', '--check', '.')
      for (const side of ['host', 'client', 'dev']) run('tsc', '-p', `tsconfig.${side}.json`)
    }
    ensureTestPrograms()
    run('vitest', 'run', ...args)
  },
  stress() {
    ensureTestPrograms()
    process.env.STRESS = 'full'
    const filters = (args.length > 0 ? args : ['fuzz', '']).map((name) =>
      name === 'fuzz' ? '.fuzz.test.ts' : `tests/stress/${name}`,
    )
    run('vitest', 'run', '--maxWorkers=1', ...filters)
  },
  bench() {
    ensureTestPrograms()
    run('node', 'bench/run.ts', ...args)
  },
}

const chosen = tasks[task]
if (!chosen) throw new Error(`There is no task "${task}". The tasks are: ${Object.keys(tasks).join(', ')}.`)
await chosen()
