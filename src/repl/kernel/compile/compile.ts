// Compiles a cell into the text of an async function whose lines are the cell's lines.
import type { Node, Program } from 'estree'
import { CONTEXT } from '../marks.ts'
import { hoisting, importsOf, rewriteDeclarations, type Import } from './declarations.ts'
import { stampFunctions } from './functions.ts'
import { globalUseOf, type GlobalUse } from './globals.ts'
import { insertGuards } from './guards.ts'
import { borrowInLoops } from './loops.ts'
import { lineFinder, offsetOf, parse } from './parse.ts'
import { Tree, type Environment } from './tree.ts'
import { stripTypes } from './typescript.ts'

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
    const message = cause instanceof Error ? cause.message : String(cause)
    super(plainly(message))
    const offset = offsetOf(cause)
    this.line = offset === undefined ? undefined : lineFinder(text)(offset)
  }
}

function parseCell(cell: string): { code: string; program: Program } {
  const source = cell.replace(/^\ufeff?#!/, '//')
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
      throw new CellSyntaxError(isPlain ? plainError : error, code)
    }
  }
}

export function parses(source: string): boolean {
  try {
    parseCell(source)
    return true
  } catch {
    return false
  }
}

/** The expressions that the statements may end in, as `main()` does in `if (import.meta.main) main()`. */
function lastExpressions(statements: (Node | null | undefined)[]): Node[] {
  const last = statements.findLast((each) => each?.type !== 'EmptyStatement')
  switch (last?.type) {
    case 'IfStatement':
      return [last.consequent, last.alternate].flatMap((each) => lastExpressions([each]))
    case 'TryStatement':
      return [last.block, last.handler?.body].flatMap((each) => lastExpressions([each]))
    case 'BlockStatement':
      // `{ a, b }` was meant as an object, and showing `b` alone would mislead.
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

export function compile(source: string, cell: number, environment: Environment): Compiled {
  const { code, program } = parseCell(source)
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
