import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import type { Release } from '../scope.ts'

/** DSH's web server. It guards nothing that is registered here. */
export interface WebPort {
  /** Serves `prefix` and every path below it. */
  route(prefix: string, handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>): Release
  upgrade(path: string, handle: (request: IncomingMessage, socket: Duplex, head: Buffer) => Promise<void>): Release
  /** DSH's own check that a request comes from its owner, on hosts that have a login. */
  admits?: (request: IncomingMessage) => boolean
}
