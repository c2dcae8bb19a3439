import type { ReactNode } from 'react'
import type { Observable } from '../../../dsh/ports/observable.ts'
import { Guarded } from '../kit/guarded.tsx'
import { useObservable } from '../page.ts'
import type { ChatEntry } from './registry.ts'

/** Renders what features have registered, in order, each safe from the others' errors. */
export function Entries({ of, chat }: { of: Observable<readonly ChatEntry[]>; chat: string }): ReactNode {
  return useObservable(of)
    .toSorted((a, b) => a.order - b.order)
    .map(({ id, Component }) => (
      <Guarded key={id}>
        <Component chat={chat} />
      </Guarded>
    ))
}
