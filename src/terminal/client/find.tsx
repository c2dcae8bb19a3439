/** Find in a terminal's scrollback. */
import { SearchAddon } from '@xterm/addon-search'
import { useCallback, useLayoutEffect, useState, type ReactNode } from 'react'
import { FindBar, type Direction, type Found, type Query } from '../../platform/client/kit/find-bar.tsx'
import type { View } from './view.ts'

const HIGHLIGHT_LIMIT = 1000
const decorations = {
  matchBorder: '#d9a514',
  matchOverviewRuler: '#d9a514',
  activeMatchBorder: '#f2711c',
  activeMatchColorOverviewRuler: '#f2711c',
}

function foundOf({ resultIndex, resultCount }: { resultIndex: number; resultCount: number }): Found {
  if (resultCount === 0) return 'none'
  return { index: resultIndex + 1 || '?', count: resultCount >= HIGHLIGHT_LIMIT ? `${HIGHLIGHT_LIMIT}+` : resultCount }
}

export function Find({ view, request }: { view: View; request: number }): ReactNode {
  const { terminal } = view
  const [addon] = useState(() => new SearchAddon({ highlightLimit: HIGHLIGHT_LIMIT }))
  const [found, setFound] = useState<Found>()

  // Before the bar's first search.
  useLayoutEffect(() => {
    terminal.loadAddon(addon)
    addon.onDidChangeResults((results) => setFound(foundOf(results)))
    return () => addon.dispose()
  }, [terminal, addon])

  const search = useCallback(
    ({ term, ...options }: Query, step?: Direction) => {
      if (!step) addon.clearDecorations()
      // The newest output is the likeliest to be wanted, so the search runs upwards.
      addon[step === 'next' ? 'findNext' : 'findPrevious'](term, { ...options, decorations })
    },
    [addon],
  )
  const close = (): void => {
    view.finding.set(0)
    // A match that stayed selected would turn the next Ctrl+C into a copy.
    terminal.clearSelection()
    terminal.focus()
  }
  const [initial = ''] = terminal.getSelection().split('\n', 1)
  return (
    <FindBar initial={initial} request={request} direction="previous" found={found} search={search} onClose={close} />
  )
}
