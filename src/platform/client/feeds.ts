/** The page's one socket for feeds. It reconnects by itself and asks again for everything that is followed. */
import { atom } from 'nanostores'
import type { Observable } from '../../dsh/ports/observable.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import { Failure } from '../failure.ts'
import type { FeedRequest, FeedUpdate } from '../protocol.ts'
import { page } from './page.ts'

/** Empty until the first value arrives. The last value stays through an error or a lost connection. */
export interface FeedState<Value> {
  value?: Value
  error?: Failure
}

interface Topic {
  feed: string
  key: string
  state: FeedState<unknown>
  listeners: Set<() => void>
}

const EMPTY = {}
const FIRST_RETRY_MS = 100
const LAST_RETRY_MS = 2000
const topics = new Map<string, Topic>()
let socket: WebSocket | undefined

/** Whether the host can be reached. */
export const online = atom(false)

/** The address of a socket that the host registered as `<feature>/<name>`. */
export function socketUrl(to: string, query?: Record<string, string>): string {
  return page.address.socket(`devdesk/socket?${new URLSearchParams({ to, ...query })}`).href
}

function send(op: FeedRequest['op'], { feed, key }: Topic): void {
  if (online.get()) socket?.send(JSON.stringify({ op, feed, key } satisfies FeedRequest))
}

function receive({ data }: MessageEvent<string>): void {
  const { feed, key, value, error } = JSON.parse(data) as FeedUpdate
  const topic = topics.get(`${feed} ${key}`)
  if (!topic) return
  topic.state = error ? { value: topic.state.value, error: new Failure(500, error.code, error.text) } : { value }
  for (const listener of topic.listeners) listener()
}

export function connectFeeds(scope: Scope): void {
  let delay = FIRST_RETRY_MS
  let timer: number | undefined
  const connect = (): void => {
    socket = new WebSocket(socketUrl('platform/feeds'))
    socket.onmessage = receive
    socket.onopen = () => {
      delay = FIRST_RETRY_MS
      online.set(true)
      for (const topic of topics.values()) send('follow', topic)
    }
    socket.onclose = () => {
      if (scope.signal.aborted) return
      online.set(false)
      timer = setTimeout(connect, (delay = Math.min(delay * 2, LAST_RETRY_MS)))
    }
  }
  connect()
  scope.defer(() => {
    clearTimeout(timer)
    online.set(false)
    socket?.close()
  })
}

/** The host pushes the feed only while somebody listens. */
export function observeFeed<Value>(feed: string, key: string): Observable<FeedState<Value>> {
  const id = `${feed} ${key}`
  return {
    get: () => (topics.get(id)?.state ?? EMPTY) as FeedState<Value>,
    listen(listener) {
      const topic = topics.get(id) ?? { feed, key, state: EMPTY, listeners: new Set() }
      if (!topics.has(id)) send('follow', topic)
      topics.set(id, topic)
      topic.listeners.add(listener)
      return () => {
        if (!topic.listeners.delete(listener) || topic.listeners.size > 0) return
        topics.delete(id)
        send('leave', topic)
      }
    },
  }
}
