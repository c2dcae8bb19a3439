// Finds how a cell reaches outside itself: the names that its functions use, and what it assigns on global objects.
import type { Node } from 'estree'
import { ANY_NAME, type Tree } from './tree.ts'

export interface GlobalUse {
  /** Every binding or global that the cell names. */
  mentioned: Set<string>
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

export function globalUseOf(tree: Tree): GlobalUse {
  const found: GlobalUse = { mentioned: new Set(), captured: new Set(), assigned: [] }
  for (const [node, use] of tree.uses) {
    const { name } = use.identifier
    found.mentioned.add(name)
    if (tree.isInFunction(use)) found.captured.add(name)
    if (tree.declared.has(name)) continue

    const path = [name]
    let end = node
    for (let key; (key = keyOf(tree.parentOf(end), end)) !== undefined; end = tree.parentOf(end)) path.push(key)
    const parent = tree.parentOf(end)
    if (parent.type === 'AssignmentExpression' && parent.left === end) found.assigned.push(path)

    if (name === 'globalThis' || name === 'global') found.captured.add(path[1] ?? ANY_NAME)
    else if (name === 'eval' || name === 'Function' || path[1]?.startsWith('runIn')) found.captured.add(ANY_NAME)
  }
  return found
}
