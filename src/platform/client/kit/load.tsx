/** Loading a value for a component, and what to show until it is there. */
import { useEffect, useRef, useState, type ReactNode } from 'react'
import { Failure } from '../../failure.ts'
import type { FeedState } from '../feeds.ts'
import { useLocalize } from '../text.ts'
import { Spinner } from './controls.tsx'
import './widgets.ts'

/**
 * Runs `load` on mounting, and again when `key` changes. The last value stays until the next arrives, which keeps a
 * view and its scroll position in place.
 */
export function useLoad<Value>(load: (signal: AbortSignal) => Promise<Value>, key?: string): FeedState<Value> {
  const [state, setState] = useState<FeedState<Value>>({})
  const latest = useRef(load)
  useEffect(() => void (latest.current = load))
  useEffect(() => {
    const stop = new AbortController()
    latest.current(stop.signal).then(
      (value) => stop.signal.aborted || setState({ value }),
      (error: unknown) => stop.signal.aborted || setState({ error: Failure.from(error) }),
    )
    return () => stop.abort()
  }, [key])
  return state
}

/** For a feed or for `useLoad`: its error, or a spinner until it has a value. */
export function Pending({ value, error }: FeedState<unknown>): ReactNode {
  const localize = useLocalize()
  if (!error && value !== undefined) return null
  return (
    <div className="dd-empty" role={error && 'alert'}>
      {error ? localize(error.text) : <Spinner />}
    </div>
  )
}
