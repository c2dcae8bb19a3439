/** The one check that runs before every request and upgrade, since DSH guards none of a plugin's routes. */
import type { IncomingMessage } from 'node:http'
import { Failure, type Localized } from '../../failure.ts'

type Request = Pick<IncomingMessage, 'headers' | 'method'> & { socket: { remoteAddress?: string } }

const LOOPBACK_PEER = /^(::1|(::ffff:)?127(\.\d{1,3}){3})$/
const LOOPBACK_HOST = /^(localhost|\[::1\]|127(\.\d{1,3}){3})(:\d{1,5})?$/i
const WRITES = ['POST', 'PUT', 'PATCH']

function foreign({ headers, socket }: Request): Localized | undefined {
  const { host = '', origin } = headers
  if (!LOOPBACK_PEER.test(socket.remoteAddress ?? ''))
    return { en: 'Only this computer may connect.', zh: '仅允许本机连接。' }
  if (!LOOPBACK_HOST.test(host))
    return { en: 'The Host header is not a loopback address.', zh: 'Host 头不是回环地址。' }
  if (origin !== undefined && URL.parse(origin)?.host !== host.toLowerCase()) {
    return { en: 'The Origin header names another site.', zh: 'Origin 头指向其他站点。' }
  }
  // `same-site` is foreign too: it is what a dev server on another port of this computer sends.
  if (!['same-origin', 'none'].includes(headers['sec-fetch-site'] ?? 'none')) {
    return { en: 'Requests from other sites are refused.', zh: '已拒绝来自其他站点的请求。' }
  }
  return undefined
}

const NOT_OWNER = { en: 'Only the signed-in owner of this DSH may connect.', zh: '仅允许此 DSH 已登录的所有者连接。' }
const NOT_JSON = { en: 'The Content-Type must be application/json.', zh: 'Content-Type 必须是 application/json。' }

/** Why the request is refused, or undefined. DSH's own admission check, where there is one, replaces ours. */
export function refusalOf<R extends Request>(request: R, admits?: (request: R) => boolean): Failure | undefined {
  const reason = admits ? (admits(request) ? undefined : NOT_OWNER) : foreign(request)
  if (reason) return new Failure(403, 'forbidden', reason)
  const json = /^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')
  return WRITES.includes(request.method ?? '') && !json ? new Failure(415, 'not-json', NOT_JSON) : undefined
}
