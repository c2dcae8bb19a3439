/** Streams a file's bytes with range requests, under headers that keep it from running or fetching anything. */
import type { FileHandle } from 'node:fs/promises'
import { extname } from 'node:path'
import type { HttpBindings } from '@hono/node-server'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import { parse as parseRange } from 'range-parser'
import type { FileInfo } from '../protocol.ts'
import { describe, withRegular } from './inspect.ts'

const UNSATISFIABLE = 2
const CHUNK_BYTES = 256 * 1024

/** Markup is never sent as markup to something that would open it as a page. */
function typeFor(info: FileInfo, destination: unknown): string {
  const text = `text/plain; charset=${info.encoding}`
  if (info.type === 'image/svg+xml') return destination === 'image' ? info.type : text
  if (info.kind === 'text') return destination === 'style' && extname(info.path) === '.css' ? 'text/css' : text
  return info.kind === 'binary' ? 'application/octet-stream' : info.type
}

/** One buffer serves the whole file. A new one for each chunk would pile up faster than it is collected. */
async function send(handle: FileHandle, start: number, length: number, to: HttpBindings['outgoing']): Promise<void> {
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, length))
  let wake = (): void => {}
  to.once('close', () => wake())
  for (let sent = 0; sent < length;) {
    const { bytesRead } = await handle.read(buffer, 0, Math.min(buffer.length, length - sent), start + sent)
    // A file that has shrunk cannot fill the length that was promised.
    if (bytesRead === 0 || to.destroyed) return void to.destroy()
    await new Promise<void>((resolve) => to.write(buffer.subarray(0, bytesRead), (wake = () => resolve())))
    sent += bytesRead
  }
  to.end()
}

export function serveFile(path: string, { incoming, outgoing }: HttpBindings): Promise<Response> {
  return withRegular(path, async (handle, stats) => {
    const info = await describe(path, handle, stats)
    const { code, type, ranges } = parseRange(info.size, incoming.headers.range ?? '')
    if (type === 'bytes' && code === UNSATISFIABLE && ranges.length === 0) {
      outgoing.writeHead(416, { 'content-range': `bytes */${info.size}` }).end()
      return RESPONSE_ALREADY_SENT
    }
    const part = type === 'bytes' && ranges.length === 1 ? ranges[0] : undefined
    const { start, end } = part ?? { start: 0, end: info.size - 1 }
    const length = end - start + 1
    outgoing.writeHead(part ? 206 : 200, {
      'content-type': typeFor(info, incoming.headers['sec-fetch-dest']),
      'content-length': length,
      ...(part && { 'content-range': `bytes ${start}-${end}/${info.size}` }),
      // A sandboxed document cannot start the browser's PDF viewer, which has an origin of its own.
      'content-security-policy': info.kind === 'pdf' ? "script-src 'none'" : "sandbox; default-src 'none'",
      'x-content-type-options': 'nosniff',
      'cross-origin-resource-policy': 'same-origin',
      'cache-control': 'no-store',
      'accept-ranges': 'bytes',
    })
    await send(handle, start, incoming.method === 'HEAD' ? 0 : length, outgoing).catch(() => outgoing.destroy())
    return RESPONSE_ALREADY_SENT
  })
}
