/** Our routes and sockets on DSH's web server. Nothing reaches a handler without passing the guard. */
import { STATUS_CODES, type IncomingMessage, type ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import type { HttpBindings } from '@hono/node-server'
import type { Hono } from 'hono'
import type { WebSocket } from 'ws'
import type { WebPort } from '../../../dsh/ports/host/web.ts'
import type { Scope } from '../../../dsh/ports/scope.ts'
import { Failure } from '../../failure.ts'
import { createRegistry } from '../../registry.ts'
import { MAX_BODY_BYTES } from './body.ts'
import { refusalOf } from './guard.ts'

/** `context.env.incoming` is Node's request, for `readBody`. */
export type Router = Hono<{ Bindings: HttpBindings }>

export interface SocketEndpoint {
  /** The socket is closed for you when the scope closes. */
  connect(socket: WebSocket, query: URLSearchParams): void | Promise<void>
  maxMessageBytes?: number
}

export interface Server {
  mount(scope: Scope, prefix: string, build: (router: Router) => void): void
  socket(scope: Scope, name: string, endpoint: SocketEndpoint): void
}

type Listener = (request: IncomingMessage, response: ServerResponse) => Promise<void>

export const BASE = '/devdesk'
const GOING_AWAY = 1001
const INTERNAL_ERROR = 1011
const NOT_FOUND = new Failure(404, 'not-found', {
  en: 'There is no such route, or its feature is off.',
  zh: '没有此路由，或其功能已关闭。',
})

const isBelow = (prefix: string, path: string): boolean => path === prefix || path.startsWith(`${prefix}/`)
const urlOf = (request: IncomingMessage): URL => new URL(request.url ?? '/', 'http://localhost')
const bodyOf = (failure: Failure): string => JSON.stringify({ error: failure })
const JSON_TYPE = { 'content-type': 'application/json' }

/** Requests wait for `ready`, so that a page which reconnects during DSH's start-up finds every feature. */
export function createServer(web: WebPort, own: Scope, ready: Promise<void>, report: (error: unknown) => void): Server {
  const mounts = createRegistry<{ prefix: string; build(router: Router): void; listener?: Promise<Listener> }>()
  const endpoints = createRegistry<{ name: string; endpoint: SocketEndpoint; open: Set<WebSocket> }>()

  async function listenerOf(prefix: string, build: (router: Router) => void): Promise<Listener> {
    const { Hono, getRequestListener } = await import('./libraries.ts')
    const respond = (failure: Failure): Response =>
      new Response(bodyOf(failure), { status: failure.status, headers: JSON_TYPE })
    const router: Router = new Hono<{ Bindings: HttpBindings }>().basePath(prefix)
    router.notFound(() => respond(NOT_FOUND))
    router.onError((error, context) => {
      if (!(error instanceof Failure) && !context.req.raw.signal.aborted) report(error)
      return respond(Failure.from(error))
    })
    build(router)
    // By default the library replaces the global Request and Response, which are DSH's too.
    return getRequestListener(router.fetch, { overrideGlobalObjects: false })
  }

  const handle: Listener = async (request, response) => {
    const refuse = (failure: Failure): void => void response.writeHead(failure.status, JSON_TYPE).end(bodyOf(failure))
    response.setHeader('x-content-type-options', 'nosniff')
    const refusal = refusalOf(request, web.admits)
    if (refusal) return refuse(refusal)
    const { pathname } = urlOf(request)
    // DSH shows no page until our script has loaded, so that never waits for a slow feature.
    if (!isBelow(`${BASE}/assets`, pathname)) await ready
    const [mount] = mounts
      .get()
      .filter(({ prefix }) => isBelow(prefix, pathname))
      .sort((a, b) => b.prefix.length - a.prefix.length)
    if (!mount) return refuse(NOT_FOUND)
    const listener = await (mount.listener ??= listenerOf(mount.prefix, (router) => mount.build(router)))
    await listener(request, response)
  }

  async function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    const refuse = (failure: Failure): void => {
      const lines = [
        `HTTP/1.1 ${failure.status} ${STATUS_CODES[failure.status]}`,
        'connection: close',
        'content-type: application/json',
      ]
      stream.end(`${lines.join('\r\n')}\r\n\r\n${bodyOf(failure)}`, () => stream.destroy())
    }
    const refusal = refusalOf(request, web.admits)
    if (refusal) return refuse(refusal)
    const [{ WebSocketServer }] = await Promise.all([import('./libraries.ts'), ready])
    const query = urlOf(request).searchParams
    const target = endpoints.get().find(({ name }) => name === query.get('to'))
    if (!target) return refuse(NOT_FOUND)
    const { endpoint, open } = target
    const server = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload: endpoint.maxMessageBytes ?? MAX_BODY_BYTES,
    })
    server.handleUpgrade(request, stream, head, (socket) => {
      open.add(socket)
      // The library closes the socket, with the cause, after a bad or oversized frame.
      socket.on('close', () => open.delete(socket)).on('error', () => {})
      const connect = async (): Promise<void> => endpoint.connect(socket, query)
      connect().catch((error: unknown) => {
        if (!(error instanceof Failure)) report(error)
        socket.close(INTERNAL_ERROR, Failure.from(error).code)
      })
    })
  }

  own.defer(web.route(BASE, handle))
  own.defer(web.upgrade(`${BASE}/socket`, upgrade))

  return {
    mount(scope, prefix, build) {
      if (!isBelow(BASE, prefix)) scope.defer(web.route(prefix, handle))
      mounts.add(scope, { prefix, build })
    },
    socket(scope, name, endpoint) {
      const open = new Set<WebSocket>()
      scope.defer(() => open.forEach((socket) => socket.close(GOING_AWAY, 'off')))
      endpoints.add(scope, { name, endpoint, open })
    },
  }
}
