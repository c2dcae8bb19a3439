import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { HostOptions } from '../../dev/driver/host.ts'

/** Options that load this module as one more plugin. Inside the profile, packages resolve as they do for an installed one. */
export function withProbe(code: string, rows: unknown[] = []): HostOptions {
  return {
    rows: [...rows, { insert: [{ id: 'probe', name: './probe/index.mjs' }] }],
    prepare(home) {
      mkdirSync(join(home, 'profiles/web/probe'))
      writeFileSync(join(home, 'profiles/web/probe/index.mjs'), code)
    },
  }
}
