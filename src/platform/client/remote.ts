/** A feature's typed view of its host half. */
import { useMemo } from 'react'
import type { Observable } from '../../dsh/ports/observable.ts'
import type { Api, CallName, FeedName, InputOf, ResultOf, ValueOf } from '../api.ts'
import { Failure, type FailureBody } from '../failure.ts'
import { observeFeed, socketUrl, type FeedState } from './feeds.ts'
import { page, useObservable } from './page.ts'

export interface Remote<A extends Api> {
  /** Rejects with a `Failure`, or with the signal's reason. */
  call<Name extends CallName<A>>(name: Name, input: InputOf<A[Name]>, signal?: AbortSignal): Promise<ResultOf<A[Name]>>
  feed<Name extends FeedName<A>>(name: Name, key?: string): Observable<FeedState<ValueOf<A[Name]>>>
  useFeed<Name extends FeedName<A>>(name: Name, key?: string): FeedState<ValueOf<A[Name]>>
  /** The address of one of the feature's plain routes; `path` has no leading slash. */
  url(path: string, query?: Record<string, string>): string
  socketUrl(name: string, query?: Record<string, string>): string
}

const OFFLINE = { en: 'DSH cannot be reached.', zh: '无法连接到 DSH。' }

/** `connect<typeof api>('terminal')`, with `api` imported as a type. Safe at the top of a module. */
export function connect<A extends Api>(id: string): Remote<A> {
  const url: Remote<A>['url'] = (path, query) =>
    page.address.http(`devdesk/${id}/${path}${query ? `?${new URLSearchParams(query)}` : ''}`).href
  return {
    url,
    socketUrl: (name, query) => socketUrl(`${id}/${name}`, query),
    feed: (name, key = '') => observeFeed(`${id}/${name}`, key),
    useFeed: <Name extends FeedName<A>>(name: Name, key = '') =>
      useObservable(useMemo(() => observeFeed<ValueOf<A[Name]>>(`${id}/${name}`, key), [name, key])),
    async call(name, input, signal) {
      const request = {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(input),
        signal,
      }
      let response, body
      try {
        response = await fetch(url(`call/${name}`), request)
        body = (await response.json()) as { value: never; error?: FailureBody }
      } catch {
        signal?.throwIfAborted()
        throw new Failure(503, 'offline', OFFLINE)
      }
      if (body.error) throw new Failure(response.status, body.error.code, body.error.text, body.error.details)
      return body.value
    },
  }
}
