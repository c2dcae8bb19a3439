/** Scroll positions, which outlive a hidden tab and a reload. */
import { useMemo } from 'react'
import { remembered, setEntry } from '../../platform/client/remembered.ts'

export interface Scroll {
  get(): number
  set(position: number): void
}

const positions = remembered<Record<string, number>>('files-scroll', {})

export function useScroll(key: string): Scroll {
  return useMemo(
    () => ({
      get: () => positions.get()[key] ?? 0,
      set: (position) => setEntry(positions, key, position),
    }),
    [key],
  )
}
