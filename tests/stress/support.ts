/** What the stress tests share. `npm run stress` runs them at full size, and `npm test` runs a slice. */
import { once } from 'node:events'
import * as fc from 'fast-check'
import { WebSocket } from 'ws'
import type { Host } from '../../dev/driver/host.ts'
import { until } from '../../dev/driver/until.ts'

export const FULL = process.env.STRESS === 'full'
export const SEED = Number(process.env.STRESS_SEED ?? 1)
export const timeout = FULL ? 3_600_000 : 180_000

export const randomInts = (count: number, max: number) =>
  fc.sample(fc.noBias(fc.nat(max)), { seed: SEED, numRuns: count })

export const SIZE = { cols: 120, rows: 24 }
export const LOOK = { colours: { foreground: '#000000', background: '#ffffff' }, language: 'en' }

export const viewUrl = (host: Host, chat: string, id: string) =>
  `${host.url}/devdesk/socket?${new URLSearchParams({ to: 'terminal/view', chat, id })}`

/** A terminal tab as a page holds it, without a browser. With an id, an existing tab. */
export async function attachTab(host: Host, chat: string, existing?: string) {
  const id = existing ?? crypto.randomUUID()
  if (!existing) await host.call('terminal', 'open', { chat, id, size: SIZE, look: LOOK })
  const socket = new WebSocket(viewUrl(host, chat, id)).on('error', () => {})
  let output = ''
  socket.on('message', (data: Buffer, binary) => {
    if (!binary) return
    output += data.toString()
    if (data.length > 0) socket.send(JSON.stringify({ type: 'ack', bytes: data.length }))
  })
  await once(socket, 'open')
  socket.send(JSON.stringify({ type: 'show', room: SIZE, look: LOOK }))
  const sees = (text: string) =>
    until(`the tab to show ${text}`, () => {
      if (socket.readyState !== WebSocket.OPEN) throw new Error('The socket closed.')
      return output.includes(text)
    })
  await sees('$ ')
  return {
    id,
    sees,
    type: (line: string) => socket.send(Buffer.from(`${line}\r`)),
    detach: () => socket.terminate(),
    close: () => host.call('terminal', 'close', { chat, ids: [id], force: true }),
  }
}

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
