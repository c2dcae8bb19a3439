/** Find in a file. CodeMirror marks matches only while its own panel is open, so our bar is drawn inside that. */
import {
  closeSearchPanel,
  findNext,
  findPrevious,
  getSearchQuery,
  SearchQuery,
  setSearchQuery,
} from '@codemirror/search'
import { useCallback, useState, type ReactNode } from 'react'
import { createPortal } from 'react-dom'
import { FindBar, type Direction, type Found, type Query } from '../../../platform/client/kit/find-bar.tsx'
import { useObservable } from '../../../platform/client/page.ts'
import type { Editor } from './editor.ts'

/** A longer text is searched on Enter, and not at each letter. */
const MAX_LIVE_CHARS = 2_000_000

export function Find({ editor: { view, finding, findPanel } }: { editor: Editor }): ReactNode {
  const request = useObservable(finding)
  const [found, setFound] = useState<Found>()
  const search = useCallback(
    ({ term, regex, ...options }: Query, step?: Direction) => {
      const query = new SearchQuery({ search: term, regexp: regex, literal: true, ...options })
      // A longer term may match where the shorter one does.
      const selection = step ? undefined : { anchor: view.state.selection.main.from }
      view.dispatch({ effects: setSearchQuery.of(query), selection })
      const searches = query.valid && (step || view.state.doc.length <= MAX_LIVE_CHARS)
      setFound(searches && !(step === 'previous' ? findPrevious : findNext)(view) ? 'none' : undefined)
    },
    [view],
  )
  if (request === 0) return null
  const close = (): void => void closeSearchPanel(view)
  const initial = getSearchQuery(view.state).search
  return createPortal(
    <FindBar initial={initial} request={request} direction="next" found={found} search={search} onClose={close} />,
    findPanel,
  )
}
