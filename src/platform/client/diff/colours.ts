/** Syntax colours for the lines on screen. The diff shows at once; its grammars arrive afterwards. */
import { useEffect, useState } from 'react'
import type { Token } from '../code/syntax.ts'
import type { Line, Side } from './rows.ts'

export type Colours = (line: Line) => Token[]

const CHUNK_LINES = 80
const MAX_CHUNK_CHARS = 20_000
const LOOK_BACK_LINES = 120
const chunks = new WeakMap<Side, Token[][][]>()

export function useColours(names: string[]): Colours {
  const [grammars, setGrammars] = useState<ReadonlyMap<string, (code: string) => Token[]>>(new Map())
  const wanted = [...new Set(names)].filter((name) => name && !grammars.has(name)).join('\0')

  useEffect(() => {
    const load = async (name: string): Promise<void> => {
      const { loadLanguage, tokenize } = await import('../code/syntax.ts')
      const language = await loadLanguage(name)
      setGrammars((known) => new Map(known).set(name, (code) => (language ? tokenize(language, code) : [])))
    }
    // Without its grammar a diff is plain, and no less right.
    if (wanted) for (const name of wanted.split('\0')) load(name).catch(() => {})
  }, [wanted])

  return ({ side, at }) => {
    const tokenize = grammars.get(side.name)
    if (!tokenize) return []
    const known = chunks.get(side) ?? []
    chunks.set(side, known)
    const index = Math.floor(at / CHUNK_LINES)
    known[index] ??= chunkAt(side.lines, index * CHUNK_LINES, tokenize)
    return known[index][at % CHUNK_LINES] ?? []
  }
}

/** Parses from the nearest unindented line above, so as not to start inside a comment or a string. */
function chunkAt(all: string[], first: number, tokenize: (code: string) => Token[]): Token[][] {
  const lines = all.slice(first, first + CHUNK_LINES)
  const own = lines.join('')
  if (own.length > MAX_CHUNK_CHARS) return []
  const above = all.slice(Math.max(first - LOOK_BACK_LINES, 0), first)
  const top = above.findLastIndex((line) => /^[^\s})\]]/.test(line))
  const lead = top < 0 ? '' : above.slice(top).join('').slice(-MAX_CHUNK_CHARS)
  const tokens = tokenize(lead + own)
  let end = lead.length
  return lines.map((line) => {
    const start = end
    end += line.length
    return tokens
      .filter(({ from, to }) => from < end && to > start)
      .map(({ from, to, className }) => ({ from: Math.max(from - start, 0), to: to - start, className }))
  })
}
