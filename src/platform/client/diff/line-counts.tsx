import type { ReactNode } from 'react'

/** How many lines a file gained and lost. A zero is left out. */
export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <>
      {added > 0 && <span className="dd-added">+{added}</span>}{' '}
      {removed > 0 && <span className="dd-removed">−{removed}</span>}
    </>
  )
}
