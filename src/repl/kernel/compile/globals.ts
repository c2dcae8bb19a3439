// Finds how a cell reaches outside itself: the names that its functions use, and what it assigns on global objects.
import type { Variable } from 'eslint-scope'
import type { Node } from 'estree'
import { kindOf } from './declarations.ts'
import { ANY_NAME, type Tree } from './tree.ts'

export interface GlobalUse {
  /** Every binding or global that the cell names. */
  mentioned: Set<string>
  /** Those whose value from before the cell it may read. */
  needed: Set<string>
  /** Those that a function uses, or that are reached through `globalThis`. */
  captured: Set<string>
  /** Assigned paths that start at a name which the cell does not declare, such as `['process', 'env', 'CI']`. */
  assigned: string[][]
}

function keyOf(node: Node, object: Node): string | undefined {
  if (node.type !== 'MemberExpression' || node.object !== object) return undefined
  if (node.property.type === 'Literal') return String(node.property.value)
  return !node.computed && node.property.type === 'Identifier' ? node.property.name : undefined
}

/** Whether a use stands before its name has the cell's own value, as the second `x` of `const x = x + 1` does. */
function precedes(use: Node, { defs: [definition] }: Variable): boolean {
  return (
    (definition?.type === 'Variable' || definition?.type === 'ClassName') && use.start < (definition.node as Node).end
  )
}

export function globalUseOf(tree: Tree): GlobalUse {
  const found: GlobalUse = { mentioned: new Set(), needed: new Set(), captured: new Set(), assigned: [] }
  // A `var` starts with the value that its name had.
  for (const [name, variable] of tree.declared) if (kindOf(variable) === 'var') found.needed.add(name)
  for (const [node, use] of tree.uses) {
    const { name } = use.identifier
    found.mentioned.add(name)
    if (tree.isInFunction(use)) found.captured.add(name)
    const variable = tree.declared.get(name)
    if (use.isRead() && (!variable || precedes(node, variable))) found.needed.add(name)
    if (variable) continue

    const path = [name]
    let end = node
    for (let key; (key = keyOf(tree.parentOf(end), end)) !== undefined; end = tree.parentOf(end)) path.push(key)
    const parent = tree.parentOf(end)
    if (parent.type === 'AssignmentExpression' && parent.left === end) found.assigned.push(path)

    if (name === 'globalThis' || name === 'global') {
      found.captured.add(path[1] ?? ANY_NAME)
      found.needed.add(path[1] ?? name)
    } else if (name === 'eval' || name === 'Function' || path[1]?.startsWith('runIn')) found.captured.add(ANY_NAME)
  }
  return found
}
