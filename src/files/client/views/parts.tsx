/** What the views of a file share. */
import { useEffect, useState, type ReactNode } from 'react'
import { createPortal } from 'react-dom'
import { localize, useLocalize } from '../../../platform/client/text.ts'
import { Failure, type FailureBody } from '../../../platform/failure.ts'
import type { FileInfo } from '../../protocol.ts'

export interface BaseProps {
  chat: string
  /** The file as the list would name it. */
  name: string
  folder: string
  /** Where the view's own buttons go. */
  tools: HTMLElement | null
}

export type ViewProps = BaseProps & { info: FileInfo }

export function Loading(): ReactNode {
  return (
    <div className="dd-empty">
      <progress className="dd-spinner" aria-label={useLocalize()({ en: 'Loading', zh: '加载中' })} />
    </div>
  )
}

export function Notice({ alert, children }: { alert?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className="dd-empty" role={alert ? 'alert' : 'status'}>
      {children}
    </div>
  )
}

export function Tools({
  into,
  note,
  children,
}: {
  into: HTMLElement | null
  note?: ReactNode
  children?: ReactNode
}): ReactNode {
  const content = (
    <>
      <span className="dd-viewer-note">{note}</span>
      {children}
    </>
  )
  return into && createPortal(content, into)
}

export function formatSize(bytes: number): string {
  const scale = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 3)
  return `${Number((bytes / 1000 ** scale).toPrecision(3))} ${['B', 'kB', 'MB', 'GB'][scale]}`
}

/** Rejects with the host's own explanation. */
export async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init)
  if (response.ok) return response
  const { error } = (await response.json()) as { error: FailureBody }
  throw new Failure(response.status, error.code, error.text)
}

export async function fetchBytes(url: string, signal?: AbortSignal): Promise<ArrayBuffer> {
  return (await request(url, { signal })).arrayBuffer()
}

/**
 * Runs `load` whenever it changes, so give it a stable identity. The last value stays until the next arrives,
 * which keeps the view, and its scroll position, in place. `otherwise` is what to show while there is none.
 */
export function useLoaded<Value>(load: (signal: AbortSignal) => Promise<Value>): {
  value?: Value
  otherwise: ReactNode
} {
  const [state, setState] = useState<{ value?: Value; failure?: Failure }>({})
  useEffect(() => {
    const cancel = new AbortController()
    const settle = (next: typeof state): void => {
      if (!cancel.signal.aborted) setState(next)
    }
    load(cancel.signal).then(
      (value) => settle({ value }),
      (error: unknown) => settle({ failure: Failure.from(error) }),
    )
    return () => cancel.abort()
  }, [load])
  const { value, failure } = state
  return { value, otherwise: failure ? <Notice alert>{localize(failure.text)}</Notice> : <Loading /> }
}
