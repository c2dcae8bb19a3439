/** The text of one line of a diff: coloured, with the words that changed marked. */
import { diffWordsWithSpace } from 'diff'
import { memo, useState, type ReactNode } from 'react'
import type { Token } from '../code/syntax.ts'
import { defineText, useText } from '../text.ts'

const text = defineText({
  en: { more: 'Show more ({count} characters left)', noNewline: 'no newline at end' },
  zh: { more: '显示更多（剩余 {count} 个字符）', noNewline: '末尾无换行' },
})
const FIRST_CHARS = 1000
const MORE_CHARS = 20_000

function changedWords(line: string, other: string): Token[] {
  if (line.length + other.length > FIRST_CHARS) return []
  const marks: Token[] = []
  let [at, shared] = [0, 0]
  for (const { added, removed, value } of diffWordsWithSpace(other, line, { maxEditLength: 24 }) ?? []) {
    if (added) marks.push({ from: at, to: at + value.length, className: 'dd-diff-word' })
    else if (!removed) shared += value.trim().length
    if (!removed) at += value.length
  }
  // Lines with little in common are clearer unmarked.
  return shared * 3 >= Math.max(line.trim().length, other.trim().length) ? marks : []
}

function paint(line: string, tokens: Token[]): ReactNode[] {
  const cuts = [...new Set([0, ...tokens.flatMap(({ from, to }) => [from, to])])].filter((cut) => cut < line.length)
  return cuts
    .sort((a, b) => a - b)
    .map((cut, index) => {
      const classes = tokens.filter(({ from, to }) => from <= cut && cut < to).map(({ className }) => className)
      const piece = line.slice(cut, cuts[index + 1])
      return classes.length === 0 ? (
        piece
      ) : (
        <span key={cut} className={classes.join(' ')}>
          {piece}
        </span>
      )
    })
}

interface LineTextProps {
  /** With its ending. */
  line: string
  /** The line that it replaces, or that replaces it. */
  other?: string
  tokens?: Token[]
}

const bare = (line: string): string => line.replace(/\r?\n$/, '')

export const LineText = memo(function LineText({ line, other, tokens = [] }: LineTextProps): ReactNode {
  const t = useText(text)
  const [shown, setShown] = useState(FIRST_CHARS)
  const content = bare(line)
  const words = other === undefined ? [] : changedWords(content, bare(other))
  const ending = line.slice(content.length)
  // An ending is named only where it is part of the change.
  const differs = other !== undefined && ending !== other.slice(bare(other).length)
  return (
    <>
      {paint(content.slice(0, shown), [...tokens, ...words])}
      {content.length > shown && (
        <button type="button" className="dd-diff-note" onClick={() => setShown(shown + MORE_CHARS)}>
          {t('more', { count: content.length - shown })}
        </button>
      )}
      {differs && ending !== '\n' && <span className="dd-diff-note">{ending ? 'CRLF' : t('noNewline')}</span>}
    </>
  )
})
