/** A terminal tab as a page holds it, without a browser. The host needs `plainShell`. */
import { once } from 'node:events'
import { WebSocket } from 'ws'
import type { Host } from './host.ts'
import { until } from './until.ts'

const SIZE = { cols: 120, rows: 24 }
const LOOK = { colours: { foreground: '#000000', background: '#ffffff' }, language: 'en' }

export interface SocketTab {
  id: string
  sees(text: string): Promise<unknown>
  type(line: string): void
  close(): Promise<unknown>
}

export const viewUrl = (host: Host, chat: string, id: string): string =>
  `${host.url}/devdesk/socket?${new URLSearchParams({ to: 'terminal/view', chat, id })}`

/** Opens a new tab, or shows the one named, and waits for its prompt. */
export async function attachTab(host: Host, chat: string, existing?: string): Promise<SocketTab> {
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
  const sees = (text: string): Promise<unknown> =>
    until(`the tab to show ${text}`, () => {
      if (socket.readyState !== WebSocket.OPEN) throw new Error('The socket closed.')
      return output.includes(text)
    })
  await sees('$ ')
  return {
    id,
    sees,
    type: (line) => socket.send(Buffer.from(`${line}\r`)),
    close: () => host.call('terminal', 'close', { chat, ids: [id], force: true }),
  }
}
