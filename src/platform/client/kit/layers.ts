/** Things shown over the page from outside React: messages, questions and dialogs. */
import { atom } from 'nanostores'
import type { ReactNode } from 'react'
import { Failure } from '../../failure.ts'
import { localize } from '../text.ts'

export const layers = atom<readonly { key: number; node: ReactNode }[]>([])
let lastKey = 0

/** Mounts what `render` returns until it calls `close`, and resolves to the value given to `close`. */
export function showLayer<Result = void>(render: (close: (result: Result) => void) => ReactNode): Promise<Result> {
  return new Promise((resolve) => {
    const key = ++lastKey
    const node = render((result) => {
      layers.set(layers.get().filter((layer) => layer.key !== key))
      resolve(result)
    })
    layers.set([...layers.get(), { key, node }])
  })
}

export const toasts = atom<readonly { key: number; text: string; error: boolean }[]>([])
const TOAST_MS = 3000
const ERROR_TOAST_MS = 10_000

/** A short message that goes away by itself. */
export function toast(text: string, error = false): void {
  const key = ++lastKey
  toasts.set([...toasts.get().filter((other) => other.text !== text), { key, text, error }])
  setTimeout(() => toasts.set(toasts.get().filter((other) => other.key !== key)), error ? ERROR_TOAST_MS : TOAST_MS)
}

export function copyPath(path: string): void {
  navigator.clipboard.writeText(path).then(() => toast(localize({ en: 'Path copied', zh: '已复制路径' })), showError)
}

/** Ends an action that the user started: `action().catch(showError)`. A cancellation shows nothing. */
export function showError(error: unknown): void {
  if (!(error instanceof DOMException && error.name === 'AbortError')) toast(localize(Failure.from(error).text), true)
}
