/** Every host port's contract, against the real DSH without the rest of the plugin. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { forNode } from '../dev/build/bundlers.ts'
import { startHost, type Host } from '../dev/driver/host.ts'
import { bundleProbe, checksOf } from './contracts/load.ts'

let host: Host
beforeAll(async () => {
  const probe = await bundleProbe('host', forNode)
  host = await startHost({
    stock: true,
    rows: [{ insert: [{ id: 'probe', name: './probe/index.mjs' }] }],
    prepare(home) {
      // Inside the profile, DSH's own packages resolve as they do for an installed plugin.
      mkdirSync(join(home, 'profiles/web/probe'))
      writeFileSync(join(home, 'profiles/web/probe/index.mjs'), probe)
    },
  })
  // The probe serves the model on that port instead, so that checks can script it.
  await host.model.close()
})
afterAll(() => host?.close())

test.each(await checksOf('host'))('%s: %s', async (port, check) => {
  const { url, home, scratch } = host
  const response = await fetch(`${url}/probe`, {
    method: 'POST',
    body: JSON.stringify({ port, check, url, home, scratch }),
  })
  expect([response.status, await response.text()]).toEqual([200, ''])
})
