/** What the views of a file share. */
import type { ReactNode } from 'react'
import { createPortal } from 'react-dom'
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

export function Notice({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="dd-empty" role="status">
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
