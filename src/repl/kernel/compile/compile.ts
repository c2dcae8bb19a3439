// Compiles a cell into the text of an async function whose lines are the cell's lines.
import type { Node, Program } from 'estree'
import { messageOf } from '../../../platform/failure.ts'
import { withinTime } from '../../time-limit.ts'
import { CONTEXT } from '../marks.ts'
import { hoisting, importsOf, rewriteDeclarations, type Import } from './declarations.ts'
import { stampFunctions } from './functions.ts'
import { globalUseOf, type GlobalUse } from './globals.ts'
import { insertGuards } from './guards.ts'
import { lastBraces } from './last-object.ts'
import { borrowInLoops } from './loops.ts'
import { lineFinder, offsetOf, parse } from './parse.ts'
import { Tree, type Environment } from './tree.ts'
import { stripTypes } from './typescript.ts'

/** A time limit costs a thread, which a cell with this little text and room for nesting does not need. */
const ALWAYS_QUICK = { chars: 2000, openings: 12 }
const BASE_MS = 5000
const CHARS_A_MS = 50

export interface Compiled extends GlobalUse {
  code: string
  declared: string[]
  imports: (Import & { line: number })[]
  /** The last statement is a call such as `main()`, whose promise the cell waits for. */
  endsInCall: boolean
}

function plainly(message: string): string {
  if (/stack (?:size|space)/.test(message)) return 'The code is nested too deeply'
  if (message.startsWith("Unexpected character '@'")) return 'Decorators are not supported: call the function instead'
  return message.replace(/ \(\d+:\d+\)$/, '')
}

export class CellSyntaxError extends Error {
  readonly line: number | undefined

  constructor(cause: unknown, text: string) {
    super(plainly(messageOf(cause)))
    const offset = offsetOf(cause)
    this.line = offset === undefined ? undefined : lineFinder(text)(offset)
  }
}

interface Parsed {
  code: string
  program: Program
}

function parseAsWritten(source: string): Parsed | CellSyntaxError {
  let code = source
  try {
    code = stripTypes(source, { keepUnusedImports: true })
    return { code, program: parse(code) }
  } catch (error) {
    try {
      // Sucrase misreads a little valid JavaScript as types.
      return { code: source, program: parse(source) }
    } catch (plainError) {
      // On plain JavaScript acorn has the better message, and on TypeScript it stops early, at the first type.
      const isPlain = code === source && (offsetOf(plainError) ?? 0) >= (offsetOf(error) ?? 0)
      return new CellSyntaxError(isPlain ? plainError : error, code)
    }
  }
}

function parseCell(cell: string): Parsed | CellSyntaxError {
  const source = cell.replace(/^\ufeff?#!/, '//')
  const written = parseAsWritten(source)
  const isRejected = written instanceof CellSyntaxError
  const endsInBlock =
    !isRejected && written.program.body.findLast(({ type }) => type !== 'EmptyStatement')?.type === 'BlockStatement'
  const braces = (isRejected || endsInBlock) && lastBraces(source)
  if (!braces || !(isRejected || braces.opensWithKey)) return written
  const asObject = parseAsWritten(braces.asObject)
  const isObject = !(asObject instanceof CellSyntaxError || parseAsWritten(braces.before) instanceof CellSyntaxError)
  return isObject ? asObject : written
}

export const parses = (source: string): boolean => !(parseCell(source) instanceof CellSyntaxError)

/** The expressions that the statements may end in, as `main()` does in `if (import.meta.main) main()`. */
function lastExpressions(statements: (Node | null | undefined)[]): Node[] {
  const last = statements.findLast((each) => each?.type !== 'EmptyStatement')
  switch (last?.type) {
    case 'IfStatement':
      return [last.consequent, last.alternate].flatMap((each) => lastExpressions([each]))
    case 'TryStatement':
      return [last.block, last.handler?.body].flatMap((each) => lastExpressions([each]))
    case 'BlockStatement':
      // In `if (c) { a, b }`, showing `b` alone would mislead.
      return lastExpressions(last.body).filter(({ type }) => type !== 'SequenceExpression')
    case 'ExpressionStatement': {
      const { expression } = last
      const final = expression.type === 'SequenceExpression' ? expression.expressions.at(-1) : expression
      return final?.type === 'AssignmentExpression' || final?.type === 'UpdateExpression' ? [] : [expression]
    }
    default:
      return []
  }
}

/** Sucrase backtracks, so that each level of some nested generics and arrow functions doubles its time. */
export function compile(source: string, cell: number, environment: Environment): Compiled {
  const work = (): Compiled => translate(source, cell, environment)
  if (source.length < ALWAYS_QUICK.chars && source.split(/[(<?]/).length <= ALWAYS_QUICK.openings) return work()
  const limitMs = BASE_MS + source.length / CHARS_A_MS
  const attempt = (ms: number): Compiled => {
    const before = process.cpuUsage()
    return withinTime(ms, work, () => {
      // A busy machine is no fault of the cell's.
      if (process.cpuUsage(before).user / 1000 < limitMs / 2) return attempt(3 * ms)
      throw new CellSyntaxError('The code takes too long to compile. Nest it less deeply, or split it', source)
    })
  }
  return attempt(limitMs)
}

function translate(source: string, cell: number, environment: Environment): Compiled {
  const parsed = parseCell(source)
  if (parsed instanceof CellSyntaxError) throw parsed
  const { code, program } = parsed
  const lineAt = lineFinder(code)
  const tree = new Tree(code, program, environment)
  const globals = globalUseOf(tree)
  const passes = [
    insertGuards(tree),
    stampFunctions(tree, cell, lineAt),
    rewriteDeclarations(tree),
    borrowInLoops(tree, globals.captured),
  ]
  for (const node of tree.nodes) for (const pass of passes) pass(node)
  const last = lastExpressions(program.body)
  for (const each of last) tree.wrap(each, `${CONTEXT}.last=(`, ')')
  return {
    ...globals,
    code: `(async function(${CONTEXT}){"use strict";${hoisting(tree)}${tree.text.toString()}\n})`,
    declared: [...tree.declared.keys()],
    imports: importsOf(tree, source).map((each) => ({ ...each, line: lineAt(each.offset) })),
    endsInCall: last.some(({ type }) => type === 'CallExpression'),
  }
}
