/** Scroll positions, which outlive a hidden tab and a reload. */
import { useMemo } from 'react'
import { remembered } from '../../platform/client/remembered.ts'

export interface Scroll {
  get(): number
  set(position: number): void
}

const MAX_POSITIONS = 60
const positions = remembered<Record<string, number>>('files-scroll', {})

export function useScroll(key: string): Scroll {
  return useMemo(
    () => ({
      get: () => positions.get()[key] ?? 0,
      set(position) {
        const others = Object.entries(positions.get()).filter(([other]) => other !== key)
        positions.set(Object.fromEntries([...others.slice(-MAX_POSITIONS), [key, position]]))
      },
    }),
    [key],
  )
}
