// Turns TypeScript into JavaScript with every line in its place. Sucrase does all of it but namespaces, which it would
// silently delete: those pass through it disguised as labelled blocks, and become functions afterwards.
import type { LabeledStatement, Node, Pattern } from 'estree'
import { walk } from 'estree-walker'
import MagicString from 'magic-string'
import { transform, type Options } from 'sucrase'
import { MARK } from '../marks.ts'
import { lineBreaksOf, parse, wordsOf } from './parse.ts'

const NAME = String.raw`[\p{ID_Start}$_][\p{ID_Continue}$]*`
const HEAD = new RegExp(
  String.raw`(?=export|namespace|module)(?<![\w$.]|\bdeclare\s+)(export\s+)?(?:namespace|module)[ \t]+(${NAME}(?:\.${NAME})*)\s*(?=\{)`,
  'gu',
)
const LABEL = `namespace${MARK}`
const SPACE = `space${MARK}`

export function stripTypes(source: string, options: Partial<Options> = {}): string {
  const strip = (code: string): string =>
    transform(code, { transforms: ['typescript'], disableESTransforms: true, ...options }).code
  const heads = /\b(?:namespace|module)[ \t]/.test(source) ? [...source.matchAll(HEAD)] : []
  if (heads.length === 0) return strip(source)

  // The same words may stand in a string or a comment. Only those that parse as a label are namespaces.
  const disguise = (chosen: (index: number) => boolean): string => {
    const text = new MagicString(source)
    for (const [index, { 0: head, 1: exported, 2: path = '', index: at }] of heads.entries()) {
      const label = [LABEL + index, exported ? 'export' : '', ...path.split('.')].join(MARK)
      if (chosen(index)) text.update(at, at + head.length, `${label}:${lineBreaksOf(head)}`)
    }
    return strip(text.toString())
  }
  const plain = strip(source)
  const real = new Set<number>()
  walk(parse(disguise(isStatementStart), { nestedExports: true }), {
    enter(node) {
      if (isNamespace(node)) real.add(Number(node.label.name.split(MARK)[1]))
    },
  })
  return real.size === 0 ? plain : lowerNamespaces(disguise((index) => real.has(index)))

  function isStatementStart(index: number): boolean {
    const afterStatement = /(?<=(?:^|[\n\r;{}/])[ \t\ufeff]*)/y
    afterStatement.lastIndex = heads[index]?.index ?? 0
    return afterStatement.test(source)
  }
}

function isNamespace(node: Node): node is LabeledStatement {
  return node.type === 'LabeledStatement' && node.label.name.startsWith(LABEL)
}

function namesIn(node: Node | Pattern | null | undefined): string[] {
  switch (node?.type) {
    case 'Identifier':
      return [node.name]
    case 'ExportNamedDeclaration':
      return namesIn(node.declaration)
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      return namesIn(node.id)
    case 'VariableDeclaration':
      return node.declarations.flatMap(({ id }) => namesIn(id))
    case 'ObjectPattern':
      return node.properties.flatMap((each) => namesIn(each.type === 'Property' ? each.value : each))
    case 'ArrayPattern':
      return node.elements.flatMap(namesIn)
    case 'AssignmentPattern':
      return namesIn(node.left)
    case 'RestElement':
      return namesIn(node.argument)
    default:
      return []
  }
}

function lowerNamespaces(code: string): string {
  const text = new MagicString(code)
  /** What earlier blocks of a namespace exported, which later blocks use without a qualifier. */
  const exportsByPath = new Map<string, Set<string>>()

  const lowerAll = (siblings: Node[], outer: string): void => {
    const declared = new Set(siblings.flatMap(namesIn))
    for (const node of siblings) {
      if (!isNamespace(node) || node.body.type !== 'BlockStatement') continue
      const [, , exported, name = '', ...inner] = node.label.name.split(MARK)
      const { start, end } = node.body
      const body: Node[] = node.body.body
      const head = code.slice(node.start, start)
      if (body.every((each) => each.type === 'EmptyStatement')) {
        text.update(node.start, start, lineBreaksOf(head) || ' ')
        continue
      }
      const path = [outer, name, ...inner].join('.')
      const known = exportsByPath.get(path) ?? new Set()
      exportsByPath.set(path, known)
      const own = new Set(body.flatMap(namesIn))
      const inherited = [...new Set(wordsOf(code.slice(start, end)))].filter(
        (each) => known.has(each) && !own.has(each),
      )

      const declaration = declared.has(name) ? ';' : `${exported && !outer ? 'export ' : ''}var ${name};`
      declared.add(name)
      const root = exported && outer ? `${name} = ${SPACE}.${name} ||= ${name} || {}` : `${name} || (${name} = {})`
      const space = inner.reduce((parent, each) => `(${parent}).${each} ||= {}`, root)
      const opening = `${declaration}(function(${SPACE}){const {${inherited.join()}}=${SPACE};`
      text.update(node.start, start + 1, opening + lineBreaksOf(head))
      text.update(end - 1, end, `})(${space});`)

      for (const [index, member] of body.entries()) {
        if (member.type !== 'ExportNamedDeclaration' || !member.declaration) continue
        text.remove(member.start, member.start + 'export'.length)
        const kind = member.declaration.type === 'VariableDeclaration' ? member.declaration.kind : 'const'
        for (const each of namesIn(member)) {
          known.add(each)
          const enumBody = kind === 'var' && isEnumBody(code, body[index + 1], each) ? body[index + 1] : undefined
          const publish =
            kind === 'const' || enumBody
              ? `${SPACE}.${each}=${each}`
              : `Object.defineProperty(${SPACE},"${each}",{get:()=>${each},set:${SPACE}=>{${each}=${SPACE}},enumerable:true,configurable:true})`
          text.appendLeft((enumBody ?? member).end, `;${publish};`)
        }
      }
      lowerAll(body, path)
    }
  }
  lowerAll(parse(code, { nestedExports: true }).body, '')
  return text.toString()
}

/** Whether this statement is the call that fills the enum or namespace `name`. */
export function isEnumBody(code: string, node: Node | undefined, name: string): boolean {
  if (node?.type !== 'ExpressionStatement' || node.expression.type !== 'CallExpression') return false
  const [argument] = node.expression.arguments
  return argument !== undefined && code.slice(argument.start, argument.end).includes(`${name} || (${name} = {})`)
}
