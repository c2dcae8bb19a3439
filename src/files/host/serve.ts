/** Streams a file's bytes with range requests, under headers that keep it from running or fetching anything. */
import { extname } from 'node:path'
import { Readable } from 'node:stream'
import { parse as parseRange } from 'range-parser'
import type { FileInfo } from '../protocol.ts'
import { describe, openRegular } from './inspect.ts'

const UNSATISFIABLE = 2
const CHUNK_BYTES = 256 * 1024

/** Markup is never sent as markup to something that would open it as a page. */
function typeFor(info: FileInfo, destination: string | null): string {
  const text = `text/plain; charset=${info.encoding}`
  if (info.type === 'image/svg+xml') return destination === 'image' ? info.type : text
  if (info.kind === 'text') return destination === 'style' && extname(info.path) === '.css' ? 'text/css' : text
  return info.kind === 'binary' ? 'application/octet-stream' : info.type
}

export async function serveFile(path: string, request: Request): Promise<Response> {
  const { handle, stats } = await openRegular(path)
  let streaming = false
  try {
    const info = await describe(path, handle, stats)
    const headers = new Headers({
      'content-type': typeFor(info, request.headers.get('sec-fetch-dest')),
      // A sandboxed document cannot start the browser's PDF viewer, which has an origin of its own.
      'content-security-policy': info.kind === 'pdf' ? "script-src 'none'" : "sandbox; default-src 'none'",
      'x-content-type-options': 'nosniff',
      'cross-origin-resource-policy': 'same-origin',
      'cache-control': 'no-store',
      'accept-ranges': 'bytes',
    })
    const { code, type, ranges } = parseRange(info.size, request.headers.get('range') ?? '')
    if (code === UNSATISFIABLE && ranges.length === 0) {
      headers.set('content-range', `bytes */${info.size}`)
      return new Response(null, { status: 416, headers })
    }
    const part = type === 'bytes' && ranges.length === 1 ? ranges[0] : undefined
    const { start, end } = part ?? { start: 0, end: info.size - 1 }
    if (part) headers.set('content-range', `bytes ${start}-${end}/${info.size}`)
    headers.set('content-length', String(end - start + 1))
    const init = { status: part ? 206 : 200, headers }
    if (request.method === 'HEAD' || info.size === 0) return new Response(null, init)
    const stream = handle.createReadStream({ start, end, highWaterMark: CHUNK_BYTES })
    streaming = true
    return new Response(Readable.toWeb(stream, { strategy: { highWaterMark: 1 } }), init)
  } finally {
    if (!streaming) await handle.close()
  }
}
