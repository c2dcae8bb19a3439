import type { ReactNode } from 'react'
import { Guarded } from '../../platform/client/kit/guarded.tsx'
import { useObservable } from '../../platform/client/page.ts'
import { rows, type Row, type Subject } from './extensions.ts'

export function ExtraRows({ place, ...subject }: Subject & Pick<Row, 'place'>): ReactNode {
  return useObservable(rows).map(
    ({ id, place: its, Component }) =>
      its === place && (
        <Guarded key={id}>
          <Component {...subject} />
        </Guarded>
      ),
  )
}
