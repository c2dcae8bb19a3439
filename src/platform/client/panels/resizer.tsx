/** The draggable edge of a panel that lies at the window's bottom or right. */
import type { WritableAtom } from 'nanostores'
import { useSyncExternalStore, type ReactNode } from 'react'
import { useObservable } from '../page.ts'

export interface Extent {
  /** Zero until the user has chosen one. */
  size: WritableAtom<number>
  usual(): number
  axis: 'x' | 'y'
  min: number
  /** What the rest of the page keeps. */
  spare: number
}

const KEY_STEP_PX = 24

function onResize(listener: () => void): () => void {
  addEventListener('resize', listener)
  return () => removeEventListener('resize', listener)
}

const windowSize = ({ axis }: Extent): number => (axis === 'x' ? innerWidth : innerHeight)
const maxOf = (extent: Extent): number => Math.max(extent.min, windowSize(extent) - extent.spare)
const clamp = (extent: Extent, size: number): number => Math.round(Math.max(extent.min, Math.min(size, maxOf(extent))))

/** The remembered size, as far as the window allows it now. */
export function useSize(extent: Extent): number {
  useSyncExternalStore(onResize, () => windowSize(extent))
  return clamp(extent, useObservable(extent.size) || extent.usual())
}

export function Resizer({ extent, label }: { extent: Extent; label: string }): ReactNode {
  const size = useSize(extent)
  const horizontal = extent.axis === 'x'
  const steps: Record<string, number> = horizontal ? { ArrowLeft: 1, ArrowRight: -1 } : { ArrowUp: 1, ArrowDown: -1 }
  return (
    <div
      className="dd-resizer"
      role="separator"
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- A separator with a value is a splitter.
      tabIndex={0}
      aria-label={label}
      aria-orientation={horizontal ? 'vertical' : 'horizontal'}
      aria-valuenow={size}
      aria-valuemin={extent.min}
      aria-valuemax={maxOf(extent)}
      onPointerDown={(event) => {
        event.preventDefault()
        event.currentTarget.setPointerCapture(event.pointerId)
      }}
      onPointerMove={(event) => {
        if (!event.currentTarget.hasPointerCapture(event.pointerId)) return
        extent.size.set(clamp(extent, windowSize(extent) - (horizontal ? event.clientX : event.clientY)))
      }}
      onKeyDown={(event) => {
        const step = steps[event.key]
        if (step) extent.size.set(clamp(extent, size + step * KEY_STEP_PX))
      }}
    />
  )
}
