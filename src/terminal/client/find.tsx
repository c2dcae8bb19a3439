/** Find in a terminal's scrollback. */
import { SearchAddon } from '@xterm/addon-search'
import { CaseSensitive, ChevronDown, ChevronUp, Regex, X } from 'lucide-react'
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { IconButton } from '../../platform/client/kit/controls.tsx'
import { useText } from '../../platform/client/text.ts'
import { text } from './text.ts'
import type { View } from './view.ts'

const HIGHLIGHT_LIMIT = 1000
const decorations = {
  matchBorder: '#d9a514',
  matchOverviewRuler: '#d9a514',
  activeMatchBorder: '#f2711c',
  activeMatchColorOverviewRuler: '#f2711c',
}

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source))
  } catch {
    return false
  }
}

/** `request` steps up each time the user asks for the bar. */
export function Find({ view, request }: { view: View; request: number }): ReactNode {
  const t = useText(text)
  const { terminal } = view
  const input = useRef<HTMLInputElement>(null)
  const [search] = useState(() => new SearchAddon({ highlightLimit: HIGHLIGHT_LIMIT }))
  const [query, setQuery] = useState(() => terminal.getSelection().split('\n', 1)[0] ?? '')
  const [caseSensitive, setCaseSensitive] = useState(false)
  const [regex, setRegex] = useState(false)
  const [found, setFound] = useState({ resultIndex: -1, resultCount: 0 })
  const term = !regex || isPattern(query) ? query : ''

  useEffect(() => {
    terminal.loadAddon(search)
    search.onDidChangeResults(setFound)
    return () => search.dispose()
  }, [terminal, search])
  useEffect(() => input.current?.select(), [request])
  // The newest output is the likeliest to be wanted, so the search runs upwards.
  useEffect(() => {
    search.clearDecorations()
    search.findPrevious(term, { caseSensitive, regex, decorations })
  }, [search, term, caseSensitive, regex])

  const step = (direction: 'findPrevious' | 'findNext'): void =>
    void search[direction](term, { caseSensitive, regex, decorations })
  const close = (): void => {
    view.finding.set(0)
    // A match that stayed selected would turn the next Ctrl+C into a copy.
    terminal.clearSelection()
    terminal.focus()
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Escape') close()
    else if (event.key === 'Enter' && event.target === input.current) step(event.shiftKey ? 'findNext' : 'findPrevious')
    else return
    event.stopPropagation()
  }

  const { resultIndex, resultCount } = found
  const count = resultCount >= HIGHLIGHT_LIMIT ? `${HIGHLIGHT_LIMIT}+` : resultCount
  const matches = resultCount ? t('matches', { index: resultIndex + 1 || '?', count }) : t('noMatch')
  return (
    <div className="dd-term-find" role="presentation" onKeyDown={onKeyDown}>
      <input
        ref={input}
        aria-label={t('find')}
        placeholder={t('find')}
        spellCheck={false}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      <output className="dd-muted">{query && (term ? matches : t('badRegex'))}</output>
      <IconButton label={t('matchCase')} aria-pressed={caseSensitive} onClick={() => setCaseSensitive(!caseSensitive)}>
        <CaseSensitive />
      </IconButton>
      <IconButton label={t('regex')} aria-pressed={regex} onClick={() => setRegex(!regex)}>
        <Regex />
      </IconButton>
      <IconButton label={t('previous')} onClick={() => step('findPrevious')}>
        <ChevronUp />
      </IconButton>
      <IconButton label={t('next')} onClick={() => step('findNext')}>
        <ChevronDown />
      </IconButton>
      <IconButton label={t('closeFind')} onClick={close}>
        <X />
      </IconButton>
    </div>
  )
}
