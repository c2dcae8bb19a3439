/** How benchmarks measure and report: always a ratio to a baseline from the same run, or a bound with a unit. */
export interface Result {
  name: string
  ours: number
  unit: string
  baseline?: { name: string; value: number }
  /** The most that the ratio may be; without a baseline, the most that `ours` may be. */
  atMost?: number
  atLeast?: number
}

/** Each file of `bench/` named `*.bench.ts` exports one as its default. */
export type Benchmark = (report: (result: Result) => void) => Promise<void>

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2
}

export async function timed(job: () => unknown): Promise<number> {
  const start = performance.now()
  await job()
  return performance.now() - start
}

/** The median of each measurement. They take turns, so that a busy moment hits all alike. */
export async function sideBySide<Name extends string>(
  rounds: number,
  measures: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => Promise<number>>(measures).map(([name, measure]) => ({
    name,
    measure,
    samples: [] as number[],
  }))
  for (let round = 0; round < rounds; round++) {
    for (const { measure, samples } of round % 2 ? entries.toReversed() : entries) samples.push(await measure())
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)])) as Record<Name, number>
}

export const round = (value: number): string => Number(value.toPrecision(3)).toLocaleString('en')

export function describe({ name, ours, unit, baseline, atMost, atLeast }: Result): string {
  const [figure, scale] = baseline ? [ours / baseline.value, '×'] : [ours, ` ${unit}`]
  const met = figure <= (atMost ?? Infinity) && figure >= (atLeast ?? -Infinity)
  const detail = baseline ? ` (${round(ours)} ${unit}; ${baseline.name} ${round(baseline.value)} ${unit})` : ''
  const bound = atMost === undefined ? atLeast !== undefined && `at least ${atLeast}` : `at most ${atMost}`
  return `${bound ? (met ? 'met   ' : 'MISSED') : '      '} ${name}: ${round(figure)}${scale}${detail}${bound ? `, target ${bound}${scale}` : ''}`
}
