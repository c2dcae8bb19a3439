/** The ports that every component may use. A page has one DSH, so they are not passed down. */
import { useCallback, useSyncExternalStore } from 'react'
import type { ChatSummary } from '../../dsh/ports/client/chats.ts'
import type { ClientPorts } from '../../dsh/ports/client/index.ts'
import type { Observable } from '../../dsh/ports/observable.ts'

export type Page = Pick<ClientPorts, 'address' | 'look' | 'chats'>

/** Filled before any feature starts. */
export const page = {} as Page

/** Renders again when the value changes, or only the part that `select` returns, which must keep its identity. */
export function useObservable<Value, Part = Value>(source: Observable<Value>, select?: (value: Value) => Part): Part {
  const subscribe = useCallback((listener: () => void) => source.listen(listener), [source])
  return useSyncExternalStore(subscribe, () => (select ? select(source.get()) : (source.get() as unknown as Part)))
}

export function useChat(id: string | undefined): ChatSummary | undefined {
  return useObservable(page.chats.summaries, (all) => all.get(id ?? ''))
}
