/** Syntax colours for the lines on screen. The diff shows at once; its grammars arrive afterwards. */
import { useEffect, useState } from 'react'
import type { Token } from '../code/syntax.ts'
import type { Line, Side } from './rows.ts'

export type Colours = (line: Line) => Token[]

const CHUNK_LINES = 80
const MAX_CHUNK_CHARS = 20_000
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
    known[index] ??= byLine(side.lines.slice(index * CHUNK_LINES, (index + 1) * CHUNK_LINES), tokenize)
    return known[index][at % CHUNK_LINES] ?? []
  }
}

function byLine(lines: string[], tokenize: (code: string) => Token[]): Token[][] {
  const code = lines.join('')
  const tokens = code.length > MAX_CHUNK_CHARS ? [] : tokenize(code)
  let end = 0
  return lines.map((line) => {
    const start = end
    end += line.length
    return tokens
      .filter(({ from, to }) => from < end && to > start)
      .map(({ from, to, className }) => ({ from: Math.max(from - start, 0), to: to - start, className }))
  })
}
