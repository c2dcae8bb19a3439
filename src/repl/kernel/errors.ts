// Describes an error for the model: its cause, the cell and line, a code frame, and none of the kernel's frames.
import { inspect, types } from 'node:util'
import { trim } from '../kernel-text.ts'
import { LINE_BREAK } from './compile/parse.ts'
import { unmarkNames } from './marks.ts'

/** Older cells lose their code frames, and nothing else, once the sources pass this size. */
const MAX_SOURCE_CHARS = 4_000_000
const MAX_FRAMES = 10
const MAX_CAUSES = 3
const FRAME = /^\s+at /
const CELL_POSITION = /\bcell-(\d+):(\d+)(?::\d+)?/
const OWN_FOLDER = new URL('.', import.meta.url).href

export interface Position {
  cell: number
  line: number
}

export class Sources {
  private readonly texts = new Map<number, string>()
  private chars = 0

  add(cell: number, text: string): void {
    this.texts.set(cell, text)
    this.chars += text.length
    for (const [oldest, { length }] of this.texts) {
      if (this.chars <= MAX_SOURCE_CHARS || oldest === cell) break
      this.texts.delete(oldest)
      this.chars -= length
    }
  }

  get(cell: number): string | undefined {
    return this.texts.get(cell)
  }

  /** The position in words, above its line and the lines next to it. */
  frame({ cell, line }: Position): string {
    const lines = this.texts.get(cell)?.split(LINE_BREAK) ?? []
    const shown = [line - 1, line, line + 1].flatMap((number) => {
      const text = lines[number - 1]
      if (text === undefined || (number !== line && !text.trim())) return []
      const gutter = `${number === line ? '>' : ' '} ${String(number).padStart(String(line + 1).length)}`
      return `${gutter} | ${text.length > 200 ? `${text.slice(0, 200)}…` : text}`
    })
    return [`At cell ${cell}, line ${line}${shown.length > 0 ? ':' : '.'}`, ...shown].join('\n')
  }
}

const isError = (value: unknown): value is Error => types.isNativeError(value) || value instanceof Error

/** Keeps the kernel's frames, and the columns of compiled text, out of every stack, including those that cells print. */
export function cleanStacks(): void {
  const format = Reflect.get(Error, 'prepareStackTrace') as (error: Error, sites: NodeJS.CallSite[]) => string
  const isOwn = (file: string): boolean => file.startsWith(OWN_FOLDER)
  // The kernel's frames count towards the limit.
  Error.stackTraceLimit = 30
  Error.prepareStackTrace = (error, sites) => {
    const files = sites.map((site) => site.getFileName() ?? '')
    const last = files.findLastIndex((file) => file && !isOwn(file) && !file.startsWith('node:'))
    const shown = sites.filter((_, index) => !isOwn(files[index] ?? '') && (last < 0 || index <= last))
    return unmarkNames(
      format(error, shown)
        .replace(/\b(cell-\d+:\d+):\d+/g, '$1')
        .replace(/\bcell\u034f\.(?:let\.)?/g, ''),
    )
  }
}

function framesOf(error: unknown): string[] {
  const stack = isError(error) && typeof error.stack === 'string' ? error.stack : ''
  // A message may quote another stack, as that of a failed child process does.
  const messageEnd = isError(error) && error.message ? stack.indexOf(error.message) : -1
  return stack
    .slice(messageEnd < 0 ? 0 : messageEnd + (error as Error).message.length)
    .split('\n')
    .filter((line) => FRAME.test(line) && /:\d+\)?$/.test(line) && !/[( ]node:/.test(line))
    .filter((line) => !line.includes(OWN_FOLDER))
}

export function positionsOf(error: unknown): Position[] {
  return framesOf(error).flatMap((frame) => {
    const match = CELL_POSITION.exec(frame)
    return match ? { cell: Number(match[1]), line: Number(match[2]) } : []
  })
}

function headline(error: unknown, depth = 0): string {
  if (!isError(error)) return `${depth === 0 ? 'Uncaught ' : ''}${inspect(error, { depth: 3 })}`
  const text = `${error.name}: ${error.message}`
  const isDetail = ([key, value]: [string, unknown]): boolean =>
    !/^(?:stack|errno|pid|url)$/.test(key) &&
    (typeof value === 'number' || (typeof value === 'string' && !text.includes(value)))
  const details = Object.entries(error).filter(isDetail)
  const options = { breakLength: Infinity, maxStringLength: 1000 }
  const lines = [details.length > 0 ? `${text} ${inspect(Object.fromEntries(details), options)}` : text]
  const causes: unknown[] = error instanceof AggregateError ? error.errors : 'cause' in error ? [error.cause] : []
  if (depth < MAX_CAUSES)
    lines.push(...causes.slice(0, MAX_CAUSES).map((each) => `Caused by ${headline(each, depth + 1)}`))
  return lines.join('\n')
}

/** `fallback` is where it happened, for an error whose stack does not reach a cell. */
export function describeError(error: unknown, sources: Sources, maxChars: number, fallback?: Position): string {
  try {
    const position = positionsOf(error)[0] ?? fallback
    const frames = framesOf(error)
      .map((frame) =>
        frame
          .replace(CELL_POSITION, 'cell $1:$2')
          .replace(/\?v=\d+/, '')
          .replace(FRAME, '  at '),
      )
      .filter((frame, index, all) => frame !== all[index - 1])
      .slice(0, MAX_FRAMES)
    const isWorthShowing = frames.length > 1 || (frames.length === 1 && positionsOf(error).length === 0)
    const parts = [
      trim(headline(error), maxChars),
      position && sources.frame(position),
      ...(isWorthShowing ? frames : []),
    ]
    return unmarkNames(parts.filter(Boolean).join('\n'))
  } catch {
    return 'The code threw a value that cannot be shown.'
  }
}
