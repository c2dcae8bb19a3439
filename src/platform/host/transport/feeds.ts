/** Pushes each feed's current value to the pages that follow it, over one socket a page. */
import type { WebSocket } from 'ws'
import type { Release, Scope } from '../../../dsh/ports/scope.ts'
import { Failure } from '../../failure.ts'
import { feedRequest, type FeedUpdate } from '../../protocol.ts'
import { createScope, type OwnedScope } from '../../scope.ts'

export interface FeedSource<Value = unknown> {
  read(key: string): Value | Promise<Value>
  /** Runs when a key gets its first follower. `scope` closes when the last has left. If it fails, it runs again at the next change. */
  watch?(key: string, scope: Scope): void | Promise<void>
}

interface Topic {
  feed: string
  key: string
  /** Each follower, with the last message that it was sent. */
  followers: Map<WebSocket, string | undefined>
  watching?: OwnedScope
  /** The scope in which `watch` last succeeded. */
  watched?: OwnedScope
  dirty: boolean
  publishing: boolean
}

export interface Feeds {
  add(feed: string, source: FeedSource): Release
  /** Changes in quick succession are sent once. Without a key, every key has changed. */
  changed(feed: string, key?: string): void
  connect(socket: WebSocket): void
}

const MAX_TOPICS_A_SOCKET = 2000
/** A page this far behind is dropped; it reconnects and gets the current values. */
const MAX_BACKLOG_BYTES = 32 * 1024 * 1024
const POLICY_VIOLATION = 1008

export function createFeeds(report: (error: unknown) => void): Feeds {
  const sources = new Map<string, FeedSource>()
  const topics = new Map<string, Topic>()
  const topicsOf = (feed: string): Topic[] => [...topics.values()].filter((topic) => topic.feed === feed)

  async function encode(topic: Topic, source: FeedSource): Promise<string> {
    const { feed, key } = topic
    try {
      if (!topic.watching || topic.watching !== topic.watched) {
        void unwatch(topic)
        const scope = (topic.watching = createScope(report))
        await source.watch?.(key, scope)
        topic.watched = scope
      }
      return JSON.stringify({ feed, key, value: await source.read(key) } satisfies FeedUpdate)
    } catch (error) {
      return JSON.stringify({ feed, key, error: Failure.from(error).toJSON() } satisfies FeedUpdate)
    }
  }

  async function publish(topic: Topic): Promise<void> {
    topic.dirty = true
    if (topic.publishing) return
    topic.publishing = true
    while (topic.dirty) {
      await new Promise(setImmediate)
      topic.dirty = false
      const source = sources.get(topic.feed)
      if (!source || topic.followers.size === 0) continue
      const message = await encode(topic, source)
      for (const [socket, last] of topic.followers) {
        if (socket.bufferedAmount > MAX_BACKLOG_BYTES) socket.terminate()
        else if (message !== last) socket.send(message)
        topic.followers.set(socket, message)
      }
    }
    topic.publishing = false
  }

  function unwatch(topic: Topic): Promise<void> | undefined {
    const { watching } = topic
    topic.watching = undefined
    return watching?.close()
  }

  function connect(socket: WebSocket): void {
    const followed = new Set<string>()
    const leave = (id: string): void => {
      const topic = topics.get(id)
      followed.delete(id)
      if (!topic?.followers.delete(socket) || topic.followers.size > 0) return
      topics.delete(id)
      void unwatch(topic)
    }
    socket.on('close', () => followed.forEach(leave))
    socket.on('message', (data: Buffer) => {
      let request
      try {
        request = feedRequest.parse(JSON.parse(data.toString()))
      } catch {
        return socket.close(POLICY_VIOLATION, 'Expected JSON: {op: "follow" | "leave", feed, key}.')
      }
      const { op, feed, key } = request
      const id = JSON.stringify([feed, key])
      if (op === 'leave') return leave(id)
      if (followed.size >= MAX_TOPICS_A_SOCKET)
        return socket.close(POLICY_VIOLATION, `Over ${MAX_TOPICS_A_SOCKET} feeds.`)
      const topic = topics.get(id) ?? { feed, key, followers: new Map(), dirty: false, publishing: false }
      topics.set(id, topic)
      followed.add(id)
      topic.followers.set(socket, undefined)
      void publish(topic)
    })
  }

  function changed(feed: string, key?: string): void {
    const affected = key === undefined ? topicsOf(feed) : [topics.get(JSON.stringify([feed, key]))]
    for (const topic of affected) if (topic) void publish(topic)
  }

  return {
    connect,
    changed,
    add(feed, source) {
      sources.set(feed, source)
      changed(feed)
      return async () => {
        sources.delete(feed)
        await Promise.all(topicsOf(feed).flatMap((topic) => unwatch(topic) ?? []))
      }
    },
  }
}
