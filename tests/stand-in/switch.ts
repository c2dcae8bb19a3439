import { join } from 'node:path'
import { beforeAll, vi } from 'vitest'

export const RELEASES = ['0.2.2', '0.2.3']

/** Makes the driver start the stand-in for the rest of this suite. */
export function switchToStandIn(release: string) {
  beforeAll(() => {
    vi.stubEnv('DSH_BIN', join(import.meta.dirname, 'bin.ts'))
    vi.stubEnv('STAND_IN_RELEASE', release)
    return () => vi.unstubAllEnvs()
  })
}
