/** The bar that finds text in a terminal or a file. */
import { CaseSensitive, ChevronDown, ChevronUp, Regex, WholeWord, X } from 'lucide-react'
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { defineText, useText } from '../text.ts'
import { IconButton } from './controls.tsx'
import './widgets.ts'

const text = defineText({
  en: {
    find: 'Find',
    matches: '{index} of {count}',
    noMatch: 'No results',
    caseSensitive: 'Match case',
    wholeWord: 'Whole word',
    regex: 'Regular expression',
    badRegex: 'Invalid pattern',
    previous: 'Previous match',
    next: 'Next match',
    close: 'Close find',
  },
  zh: {
    find: '查找',
    matches: '{index} / {count}',
    noMatch: '无结果',
    caseSensitive: '区分大小写',
    wholeWord: '全词匹配',
    regex: '正则表达式',
    badRegex: '表达式无效',
    previous: '上一个匹配项',
    next: '下一个匹配项',
    close: '关闭查找',
  },
})
const OPTIONS = [
  ['caseSensitive', CaseSensitive],
  ['wholeWord', WholeWord],
  ['regex', Regex],
] as const

export type Query = { term: string } & Partial<Record<(typeof OPTIONS)[number][0], boolean>>
export type Direction = 'previous' | 'next'
/** Undefined where there is nothing to say. */
export type Found = { index: number | string; count: number | string } | 'none' | undefined

interface FindBarProps {
  initial: string
  /** Steps up each time the user asks for the bar, which then takes the focus. */
  request: number
  /** Where Enter goes. Shift+Enter goes the other way. */
  direction: Direction
  found: Found
  /** Called on opening, and with no `step` whenever the query changes. An invalid pattern is an empty term. Keep its identity. */
  search: (query: Query, step?: Direction) => void
  onClose: () => void
}

function isValid({ term, regex }: Query): boolean {
  try {
    return !regex || Boolean(new RegExp(term))
  } catch {
    return false
  }
}

const usable = (query: Query): Query => (isValid(query) ? query : { term: '' })

export function FindBar({ initial, request, direction, found, search, onClose }: FindBarProps): ReactNode {
  const t = useText(text)
  const input = useRef<HTMLInputElement>(null)
  const [query, setQuery] = useState<Query>({ term: initial })
  useEffect(() => input.current?.select(), [request])
  useEffect(() => search(usable(query)), [search, query])
  const step = (to: Direction): void => search(usable(query), to)

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Escape') onClose()
    else if (event.key === 'Enter' && event.target === input.current)
      step(event.shiftKey === (direction === 'next') ? 'previous' : 'next')
    else return
    event.stopPropagation()
  }

  const matches = found === 'none' ? t('noMatch') : found && t('matches', found)
  return (
    <div className="dd-find" role="presentation" onKeyDown={onKeyDown}>
      <label className="dd-filter">
        <input
          ref={input}
          aria-label={t('find')}
          placeholder={t('find')}
          spellCheck={false}
          value={query.term}
          onChange={(event) => setQuery({ ...query, term: event.target.value })}
        />
      </label>
      <output className="dd-muted">{query.term && (isValid(query) ? matches : t('badRegex'))}</output>
      <span>
        {OPTIONS.map(([name, Icon]) => (
          <IconButton
            key={name}
            label={t(name)}
            aria-pressed={query[name] ?? false}
            onClick={() => setQuery({ ...query, [name]: !query[name] })}
          >
            <Icon />
          </IconButton>
        ))}
        <IconButton label={t('previous')} onClick={() => step('previous')}>
          <ChevronUp />
        </IconButton>
        <IconButton label={t('next')} onClick={() => step('next')}>
          <ChevronDown />
        </IconButton>
        <IconButton label={t('close')} onClick={onClose}>
          <X />
        </IconButton>
      </span>
    </div>
  )
}
