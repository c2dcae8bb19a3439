// Rewrites top-level declarations into assignments to bindings, and takes imports and exports out of the text.
import type { Variable } from 'eslint-scope'
import type { Identifier, ImportDeclaration, Literal, Node, VariableDeclaration } from 'estree'
import { CONSTANT, CONTEXT, hoistedOf, probeOf } from '../marks.ts'
import { wordsOf } from './parse.ts'
import type { Pass, Tree } from './tree.ts'
import { isEnumBody } from './typescript.ts'

export interface Import {
  specifier: string
  /** `exported` is absent for `* as local`. `usedAs` says what the rest of the cell does with the name. */
  names: { local: string; exported: string | undefined; usedAs: 'value' | 'type' | undefined }[]
  offset: number
}

const textOf = (node: Identifier | Literal): string => (node.type === 'Identifier' ? node.name : String(node.value))

/** `source` is the cell with its types. */
export function importsOf(tree: Tree, source: string): Import[] {
  let words: Map<string, string[]>[] | undefined
  const usedAs = (name: string): 'value' | 'type' | undefined => {
    if (tree.declared.get(name)?.references.length) return 'value'
    words ??= [source, tree.code].map((text) => Map.groupBy(wordsOf(text), String))
    const [typed = 0, stripped = 0] = words.map((each) => each.get(name)?.length)
    return typed > stripped ? 'type' : undefined
  }
  const describe = (node: ImportDeclaration): Import => ({
    specifier: textOf(node.source),
    names: node.specifiers.map((each) => ({
      local: each.local.name,
      exported:
        each.type === 'ImportSpecifier'
          ? textOf(each.imported)
          : each.type === 'ImportDefaultSpecifier'
            ? 'default'
            : undefined,
      usedAs: usedAs(each.local.name),
    })),
    offset: node.start,
  })
  return tree.program.body.filter((node) => node.type === 'ImportDeclaration').map(describe)
}

export function kindOf({ defs: [definition] }: Variable): string | undefined {
  return definition?.type === 'Variable' ? definition.parent.kind : definition?.type
}

/** What runs before the cell's first statement: its functions and `var`s exist from the start. */
export function hoisting(tree: Tree): string {
  return [...tree.declared]
    .map(([name, variable]) => {
      if (variable.defs.some(({ type }) => type === 'FunctionName')) {
        return `${CONTEXT}.function("${name}",${hoistedOf(name)});`
      }
      return kindOf(variable) === 'var' ? `${CONTEXT}.var("${name}");` : ''
    })
    .join('')
}

function isAnonymous(node: Node | null | undefined): node is Node {
  if (node?.type === 'FunctionExpression' || node?.type === 'ClassExpression') return !node.id
  return node?.type === 'ArrowFunctionExpression'
}

export function rewriteDeclarations(tree: Tree): Pass {
  const { text, declared } = tree
  const definitions = new Map<Node, Variable>()
  for (const variable of declared.values()) for (const each of variable.identifiers) definitions.set(each, variable)

  const statementAfter = new Map(tree.program.body.map(({ end }, index, body) => [end, body[index + 1]]))

  function identifier(node: Identifier): void {
    const { name } = node
    const parent = tree.parentOf(node)
    const defined = definitions.get(node)
    if (defined && parent.type === 'FunctionDeclaration') return tree.rename(node, hoistedOf(name))
    if (defined && /^(?:Class|Import)/.test(parent.type)) return
    if (defined && /^(?:let|const)$/.test(kindOf(defined) ?? '')) return tree.rename(node, `${CONTEXT}.let.${name}`)

    const use = tree.uses.get(node)
    if ((!use && !defined) || parent.type === 'ExportSpecifier') return
    const variable = declared.get(name)
    if (variable && use?.isWrite() && kindOf(variable) === 'const') return tree.rename(node, `${CONSTANT}.${name}`)
    const slot = tree.slotOf(name)
    const isProbe = parent.type === 'UnaryExpression' && parent.operator === 'typeof'
    if (slot !== name) tree.rename(node, isProbe ? probeOf(name) : slot)
  }

  /** A function takes its name from a plain target, which a rewritten target is not. */
  function keepName(target: Node, value: Node | null | undefined): void {
    if (target.type !== 'Identifier' || !isAnonymous(value)) return
    const isRewritten = definitions.has(target) || (tree.uses.has(target) && tree.slotOf(target.name) !== target.name)
    if (isRewritten) tree.wrap(value, `{["${target.name}"]:`, `}["${target.name}"]`)
  }

  function variables(node: VariableDeclaration): void {
    const parent = tree.parentOf(node)
    const isTop = parent.type === 'Program' || parent.type === 'ExportNamedDeclaration'
    const own = tree.scopes.getDeclaredVariables(node)
    const persists = own.length > 0 && own.every((each) => declared.get(each.name) === each)
    if (!persists) return
    const keywordEnd = node.start + node.kind.length
    if (parent.type.match(/^For(?:In|Of)/) && 'left' in parent && parent.left === node) {
      // `for (async of …)` is not allowed.
      if (own[0]?.name === 'async' && node.declarations[0]?.id.type === 'Identifier')
        tree.wrap(node.declarations[0], '(', ')')
      return tree.replace(node.start, keywordEnd, ' ')
    }
    tree.replace(node.start, keywordEnd, 'void(')
    for (const { id, init, end } of node.declarations) {
      if (init || id.type !== 'Identifier') continue
      if (node.kind === 'let' || (isTop && startsEnum(node, id))) text.appendLeft(end, '=void 0')
    }
    text.appendLeft(node.declarations.at(-1)?.end ?? node.end, ')')
    tree.terminate(node)
  }

  /** An enum or namespace adds to the value that its name has. Its first block in a cell must start afresh. */
  function startsEnum(node: Node, id: Identifier): boolean {
    const next = statementAfter.get(node.end)
    return declared.get(id.name)?.identifiers[0] === id && isEnumBody(tree.code, next, id.name)
  }

  return (node) => {
    switch (node.type) {
      case 'Identifier':
        return identifier(node)
      case 'VariableDeclarator':
        return keepName(node.id, node.init)
      case 'AssignmentPattern':
        return keepName(node.left, node.right)
      case 'AssignmentExpression':
        return /^(?:\|\||&&|\?\?)?=$/.test(node.operator) ? keepName(node.left, node.right) : undefined
      case 'VariableDeclaration':
        return variables(node)
      case 'ClassDeclaration':
        if (node.id && definitions.has(node.id)) tree.wrap(node, `${CONTEXT}.let.${node.id.name}=`, ';')
        return
      case 'ImportDeclaration':
      case 'ExportAllDeclaration':
        return tree.replace(node.start, node.end, ';')
      case 'ExportNamedDeclaration':
        return tree.replace(node.start, node.declaration?.start ?? node.end, ';')
      case 'ExportDefaultDeclaration': {
        const keywords = /export(?:\s|\/\*[^]*?\*\/|\/\/.*)+default/y
        keywords.lastIndex = node.start
        const end = node.start + (keywords.exec(tree.code)?.[0].length ?? 0)
        const isNamed = node.declaration.type.endsWith('Declaration') && 'id' in node.declaration && node.declaration.id
        tree.replace(node.start, end, isNamed ? ';' : `${CONTEXT}.last=`)
        return isNamed ? undefined : tree.terminate(node)
      }
      default:
    }
  }
}
