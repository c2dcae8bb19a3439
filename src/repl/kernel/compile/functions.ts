// Stamps each function and class with where it came from and whether its text alone can bring it back.
import type { Class, Node } from 'estree'
import { hidden, PRIVATES, stampText } from '../marks.ts'
import { countBelow } from './parse.ts'
import { isFunction, type Pass, type Tree } from './tree.ts'

const isClass = (node: Node): node is Node & Class =>
  node.type === 'ClassDeclaration' || node.type === 'ClassExpression'

/** The parts of a class that run when it is defined. A restore leaves them out, and sets what they produced. */
function definitionTimeParts(node: Class): Node[] {
  const parts: Node[] = node.superClass ? [node.superClass] : []
  for (const member of node.body.body) {
    if (member.type === 'StaticBlock' || (member.type === 'PropertyDefinition' && member.static)) parts.push(member)
    else if (member.type === 'MethodDefinition' && member.computed) parts.push(member.key)
  }
  return parts
}

/** A field whose name would have to be computed again. */
function hasComputedField(node: Class): boolean {
  const isFixed = (key: Node): boolean =>
    key.type === 'MemberExpression'
      ? !key.computed && key.object.type === 'Identifier' && key.object.name === 'Symbol'
      : key.type === 'Literal'
  return node.body.body.some(
    (member) => member.type === 'PropertyDefinition' && !member.static && member.computed && !isFixed(member.key),
  )
}

const privateMembers = (node: Class) =>
  node.body.body.flatMap((member) =>
    member.type !== 'StaticBlock' && member.key.type === 'PrivateIdentifier'
      ? [{ name: member.key.name, isStatic: member.static, isField: member.type === 'PropertyDefinition' }]
      : [],
  )

/** Only code inside a class can reach its private fields, so it gets a block that hands out the means. */
function privateAccess(node: Class): string {
  const members = privateMembers(node)
  const [instance, statics] = [false, true].map((wanted) => {
    const own = members.filter(({ isStatic }) => isStatic === wanted)
    if (own.length === 0) return 'void 0'
    const fields = own.filter(({ isField }) => isField).map(({ name }) => `o.#${name}`)
    return `{read:o=>#${own[0]?.name} in o&&[${fields.join()}],write(o,v){[${fields.join()}]=v}}`
  })
  return members.length > 0 ? hidden(`;static{${PRIVATES}(this,${instance},${statics})}`) : ''
}

export function stampFunctions(tree: Tree, cell: number, lineAt: (offset: number) => number): Pass {
  const closures = new Set<Node>()
  // Nodes come children first, so in reverse an outer function is counted before those inside it.
  const outsideIn = tree.nodes.filter((node) => isFunction(node) || isClass(node)).reverse()
  const indexes = new Map(outsideIn.map((node, index) => [node, index]))

  /** Arrows borrow `this` from the nearest function or class member, and `super` also ties that one to its object. */
  function borrowsReceiver(node: Node): void {
    const arrows: Node[] = []
    for (const each of tree.ancestorsOf(node)) {
      if (each.type === 'ArrowFunctionExpression') arrows.push(each)
      else if (isFunction(each) || each.type === 'ClassBody') {
        for (const arrow of arrows) closures.add(arrow)
        if (node.type === 'Super') closures.add(each)
        return
      }
    }
  }

  function tieUpTo(node: Node, isHome: (ancestor: Node) => boolean): void {
    for (const each of tree.ancestorsOf(node)) {
      if (isHome(each)) return
      closures.add(each)
    }
  }

  const privateNames = new Map(
    outsideIn
      .filter(isClass)
      .map((node): [Node, Set<string>] => [node, new Set(privateMembers(node).map(({ name }) => name))]),
  )

  /** `ignored` are in the order of the text. */
  function usesLocals(node: Node, ignored: Node[] = []): boolean {
    const through = tree.scopes.acquireAll(node)?.[0]?.through ?? []
    const starts = ignored.map(({ start }) => start)
    return through.some(
      (use) =>
        (tree.isLocal(use) || use.identifier.name === 'arguments' || use.identifier.name === 'eval') &&
        use.identifier.end > (ignored[countBelow(starts, use.identifier.end) - 1]?.end ?? 0),
    )
  }

  function stamp(node: Node & { body: Node }): void {
    const parent = tree.parentOf(node)
    const isMember = parent.type === 'MethodDefinition' && parent.value === node
    const isMethod =
      isMember || (parent.type === 'Property' && parent.value === node && (parent.method || parent.kind !== 'init'))
    const text = stampText({
      cell,
      line: lineAt(isMethod ? parent.start : node.start),
      index: indexes.get(node) ?? 0,
      form: isClass(node) ? 'class' : isMethod ? 'method' : 'function',
      closure:
        closures.has(node) ||
        (isClass(node) ? hasComputedField(node) || usesLocals(node, definitionTimeParts(node)) : usesLocals(node)),
      owner: isMember ? indexes.get(tree.parentOf(tree.parentOf(parent))) : undefined,
    })
    const { body } = node
    if (body.type === 'BlockStatement' || body.type === 'ClassBody') tree.text.appendLeft(body.start + 1, text)
    else tree.text.prependRight(body.start, text)
    if (isClass(node)) tree.text.prependRight(body.end - 1, privateAccess(node))
  }

  return (node) => {
    if (node.type === 'ThisExpression' || node.type === 'Super') borrowsReceiver(node)
    else if (node.type === 'MetaProperty' && node.meta.name === 'new') borrowsReceiver(node)
    else if (node.type === 'PrivateIdentifier') {
      tieUpTo(node, (each) => privateNames.get(each)?.has(node.name) === true)
    } else if (indexes.has(node)) stamp(node as Node & { body: Node })
  }
}
