// Keeps top-level loops as fast as they are inside a function. Each store of a fraction to a global allocates, so a
// loop borrows the bindings that only it can see as locals. Every write is mirrored to the loan (see loan.ts), because
// an interrupt ends the loop without running `finally`.
import type { Node } from 'estree'
import { MAX_BORROWED, NOT_A_NUMBER } from '../loan.ts'
import { CONTEXT, FIRST, MARK } from '../marks.ts'
import { kindOf } from './declarations.ts'
import { ANY_NAME, isFunction, type Pass, type Tree } from './tree.ts'

const LOAN = `loan${MARK}`
const NUMBERS = `numbers${MARK}`
const LOOP = /^(?:For|ForIn|ForOf|While|DoWhile)Statement$/
const WRITE = /^(?:AssignmentExpression|UpdateExpression|VariableDeclarator)$/
const NEEDS_SEMICOLON = /^(?:ExpressionStatement|VariableDeclaration|ReturnStatement|ThrowStatement)$/

let cells = 0

/** `captured` holds the names that this cell's own functions use. */
export function borrowInLoops(tree: Tree, captured: ReadonlySet<string>): Pass {
  const isShared = (name: string): boolean =>
    [name, ANY_NAME].some((each) => captured.has(each) || tree.environment.captured.has(each))

  // V8 remembers by name which fields have held fractions, and stores whole numbers faster in the others.
  const cell = ++cells
  const fieldOf = (index: number): string => `n${cell}_${index}`

  const pausing = new Set<Node>()
  for (const node of tree.nodes) {
    const pauses =
      node.type === 'AwaitExpression' ||
      (node.type === 'ForOfStatement' && node.await) ||
      (node.type === 'VariableDeclaration' && node.kind === 'await using')
    if ((pauses || pausing.has(node)) && !isFunction(node)) pausing.add(node).add(tree.parentOf(node))
  }

  function isInitialised(name: string, loop: Node): boolean {
    const variable = tree.declared.get(name)
    if (!variable) return tree.environment.isVariable(name)
    const kind = kindOf(variable)
    return kind === 'var' || (kind === 'let' && (variable.identifiers[0]?.start ?? Infinity) < loop.start)
  }

  /** For each outermost loop that never pauses, the expressions that write each name. */
  const writesByLoop = new Map<Node, Map<string, Node[]>>()
  for (const [node, use] of tree.uses) {
    const { name } = use.identifier
    if (!use.isWrite() || isShared(name)) continue
    const ancestors = [...tree.ancestorsOf(node)]
    const loop = ancestors.findLast((each) => LOOP.test(each.type) && !pausing.has(each))
    const site = ancestors.find((each) => WRITE.test(each.type) || LOOP.test(each.type))
    if (!loop || !site || !isInitialised(name, loop)) continue
    const writes = writesByLoop.get(loop) ?? new Map<string, Node[]>()
    writesByLoop.set(loop, writes)
    const sites = writes.get(name) ?? []
    writes.set(name, sites)
    sites.push(site)
  }

  const mirrors = new Map<Node, string[]>()
  const loans = new Map<Node, string[]>()
  for (const [loop, writes] of writesByLoop) {
    const slots: string[] = []
    for (const [name, sites] of writes) {
      // The target of `for (x of …)` has no expression that a mirror could follow.
      if (sites.some((site) => LOOP.test(site.type) || (site.type === 'VariableDeclarator' && !site.init))) continue
      const slot = tree.slotOf(name)
      if (slot !== name || slots.length === MAX_BORROWED) continue
      const index = slots.push(slot) - 1
      const other = `(${LOAN}.values[${index}]=${slot},${NOT_A_NUMBER})`
      const mirror = `${NUMBERS}.${fieldOf(index)}=typeof ${slot}==="number"?${slot}:${other}`
      for (const site of sites) mirrors.set(site, [...(mirrors.get(site) ?? []), mirror])
    }
    let statement = loop
    while (tree.parentOf(statement).type === 'LabeledStatement') statement = tree.parentOf(statement)
    if (slots.length > 0) loans.set(statement, slots)
  }

  const mirrorEnds = new Set([...mirrors.keys()].map(({ end }) => end))
  return (node) => {
    const mirror = mirrors.get(node)
    if (mirror) tree.wrap(node, ` ${FIRST}(`, `,${mirror.join()})`)
    if (mirrorEnds.has(node.end) && NEEDS_SEMICOLON.test(node.type)) tree.terminate(node)
    const slots = loans.get(node)
    if (!slots) return
    const numbers = `${NUMBERS}={${slots.map((_, index) => `${fieldOf(index)}:0`).join()}}`
    const borrow = `const ${numbers},${LOAN}=${CONTEXT}.borrow(${JSON.stringify(slots)},${NUMBERS});`
    const locals = slots.map((slot, index) => `${slot}=${LOAN}.values[${index}]`)
    tree.wrap(node, `{${borrow}let ${locals.join()};try{`, `}finally{${LOAN}.repay([${slots.join()}])}}`)
  }
}
