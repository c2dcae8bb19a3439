/** What the stress tests share. `npm run stress` runs them at full size, and `npm test` runs a slice. */
import { once } from 'node:events'
import * as fc from 'fast-check'
import { WebSocket } from 'ws'
import type { Host } from '../../dev/driver/host.ts'
import { FULL, SEED } from '../support/fuzz.ts'

export { FULL, SEED }
export const timeout = FULL ? 3_600_000 : 180_000

export const randomInts = (count: number, max: number) =>
  fc.sample(fc.noBias(fc.nat(max)), { seed: SEED, numRuns: count })

/** The current value of a feed. */
export async function readFeed(host: Host, feed: string, key = '') {
  const socket = new WebSocket(`${host.url}/devdesk/socket?to=platform/feeds`)
  await once(socket, 'open')
  socket.send(JSON.stringify({ op: 'follow', feed, key }))
  const [message] = await once(socket, 'message')
  socket.close()
  return JSON.parse(message)
}

export async function featuresNotOn(host: Host) {
  const { statuses } = await host.call('platform', 'describe')
  return Object.entries<{ state: string }>(statuses).filter(([, { state }]) => state !== 'on')
}
