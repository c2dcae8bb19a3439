import { request } from 'node:http'
import { text } from 'node:stream/consumers'

export const UPGRADE = {
  connection: 'upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': 'AAAAAAAAAAAAAAAAAAAAAA==',
}

/** A request with exactly these headers, which `fetch` would not allow. A successful upgrade has status 101. */
export function rawRequest(
  url: string,
  options: { method?: string; headers?: Record<string, string>; body?: string | Buffer } = {},
) {
  return new Promise<{ status?: number; body: string }>((resolve, reject) => {
    request(url, { method: options.method, headers: options.headers, agent: false })
      .on('response', (response) => resolve(text(response).then((body) => ({ status: response.statusCode, body }))))
      .on('upgrade', (_response, socket) => {
        socket.destroy()
        resolve({ status: 101, body: '' })
      })
      .on('error', reject)
      .end(options.body)
  })
}
