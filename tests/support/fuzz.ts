/** The size and seed of generated tests. `npm run stress` runs them at full size, and `npm test` runs a slice. */
export const FULL = process.env.STRESS === 'full'
export const SEED = Number(process.env.STRESS_SEED ?? 1)

/** Parameters for `fc.assert`: this many runs in the slice, and `scale` times as many at full size. */
export const runs = (quick: number, scale = 100) => ({ seed: SEED, numRuns: FULL ? quick * scale : quick })
