/** One feature's share of the server: everything lives under its id and ends with its scope. */
import type { Scope } from '../../../dsh/ports/scope.ts'
import type { Api, CallName, FeedName, ParsedOf, ResultOf, ValueOf } from '../../api.ts'
import { readBody } from './body.ts'
import type { Feeds, FeedSource } from './feeds.ts'
import { BASE, type Router, type Server, type SocketEndpoint } from './server.ts'

/** `signal` aborts when the caller cancels or goes away. */
type Handler<Input, Result> = (input: Input, signal: AbortSignal) => Result | Promise<Result>

export type Handlers<A extends Api> = {
  [Name in keyof A]: Name extends CallName<A>
    ? Handler<ParsedOf<A[Name]>, ResultOf<A[Name]>>
    : FeedSource<ValueOf<A[Name]>>
}

export interface Served<A extends Api> {
  /** Pushes the feed's value to its followers: those of one key, or of every key. */
  changed(feed: FeedName<A>, key?: string): void
}

export interface Transport {
  /** Serves a protocol: calls at `POST /devdesk/<id>/call/<name>`, feeds on the page's shared socket. Once a feature. */
  serve<A extends Api>(api: A, handlers: Handlers<A>, options?: { maxBodyBytes?: number }): Served<A>
  /** Plain routes, under `/devdesk/<id>` unless a prefix is given. Throw a `Failure` to answer with its status. */
  routes(build: (router: Router) => void, prefix?: string): void
  /** A WebSocket at `/devdesk/socket?to=<id>/<name>`. */
  socket(name: string, endpoint: SocketEndpoint): void
}

export function transportFor(server: Server, feeds: Feeds, id: string, scope: Scope): Transport {
  return {
    serve(api, handlers, options) {
      const entries = Object.entries(api)
      for (const [name, entry] of entries) {
        if (entry.kind === 'feed') scope.defer(feeds.add(`${id}/${name}`, handlers[name] as FeedSource))
      }
      server.mount(scope, `${BASE}/${id}/call`, (router) => {
        for (const [name, entry] of entries) {
          if (entry.kind !== 'call') continue
          router.post(`/${name}`, async (context) => {
            const input = await readBody(context.env.incoming, entry.input, options?.maxBodyBytes)
            return Response.json({
              value: await (handlers[name] as Handler<unknown, unknown>)(input, context.req.raw.signal),
            })
          })
        }
      })
      return { changed: (feed, key) => feeds.changed(`${id}/${feed}`, key) }
    },
    routes: (build, prefix = `${BASE}/${id}`) => server.mount(scope, prefix, build),
    socket: (name, endpoint) => server.socket(scope, `${id}/${name}`, endpoint),
  }
}
