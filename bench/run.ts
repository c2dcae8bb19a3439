/** `npm run bench [-- NAME...]` runs the benchmarks whose file names contain a NAME, or all. */
import { readdirSync } from 'node:fs'
import { describe, type Benchmark } from './harness.ts'

const wanted = process.argv.slice(2)
const files = readdirSync(import.meta.dirname).filter(
  (file) => file.endsWith('.bench.ts') && (wanted.length === 0 || wanted.some((name) => file.includes(name))),
)
for (const file of files) {
  console.log(`\n${file.replace('.bench.ts', '')}`)
  const { default: benchmark } = (await import(`./${file}`)) as { default: Benchmark }
  await benchmark((result) => console.log(describe(result)))
}
