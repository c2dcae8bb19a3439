// A parsed cell with its scopes, and the edits that the compiler's passes make to its text.
import { analyze, type Reference, type Scope, type ScopeManager, type Variable } from 'eslint-scope'
import type { Node, Program } from 'estree'
import { walk } from 'estree-walker'
import MagicString from 'magic-string'
import { aliasOf } from '../marks.ts'
import { lineBreaksOf } from './parse.ts'

/** What the compiler must know of the cells that ran before. */
export interface Environment {
  /** Whether this name is kept under its alias. `declared` says that this cell declares it. */
  isAliased(name: string, declared: boolean): boolean
  /** Whether it is bound, and not by an import. */
  isVariable(name: string): boolean
  /** Names that some function may read or write. Holds `ANY_NAME` once code looks names up as it runs. */
  readonly captured: ReadonlySet<string>
}

export const ANY_NAME = '*'

/** Called for each node after its children, so that outer edits enclose inner ones. */
export type Pass = (node: Node) => void

export function isFunction(node: Node): boolean {
  return /^(?:Function(?:Declaration|Expression)|ArrowFunctionExpression)$/.test(node.type)
}

export class Tree {
  readonly code: string
  readonly program: Program
  readonly environment: Environment
  readonly text: MagicString
  readonly scopes: ScopeManager
  /** Every node, children first. */
  readonly nodes: Node[] = []
  /** The top-level declarations that outlive the cell. */
  readonly declared = new Map<string, Variable>()
  /** Every use of a name that is a binding or a global, by its identifier. */
  readonly uses = new Map<Node, Reference>()
  private readonly parents = new Map<Node, Node>()

  constructor(code: string, program: Program, environment: Environment) {
    this.code = code
    this.program = program
    this.environment = environment
    this.text = new MagicString(code)
    this.scopes = analyze(program, { ecmaVersion: 2026, sourceType: 'module', ignoreEval: true, fallback: 'iteration' })
    walk(program, {
      leave: (node, parent) => {
        this.nodes.push(node)
        if (parent) this.parents.set(node, parent)
      },
    })
    for (const variable of this.scopes.acquire(program, true)?.variables ?? []) {
      // A `using` resource is disposed when the cell ends, so it stays a local.
      const isResource = variable.defs.some(({ parent }) => parent && 'kind' in parent && /using/.test(parent.kind))
      if (!isResource) this.declared.set(variable.name, variable)
    }
    for (const { references } of this.scopes.scopes) {
      for (const use of references) if (!this.isLocal(use)) this.uses.set(use.identifier as Node, use)
    }
  }

  isLocal({ resolved }: Reference): boolean {
    return resolved !== null && this.declared.get(resolved.name) !== resolved
  }

  isInFunction({ from }: { from: Scope }): boolean {
    return from.variableScope.type !== 'module'
  }

  parentOf(node: Node): Node {
    return this.parents.get(node) ?? this.program
  }

  *ancestorsOf(node: Node): Generator<Node> {
    for (let each = this.parents.get(node); each; each = this.parents.get(each)) yield each
  }

  /** The identifier under which the binding or global `name` is reached. */
  slotOf(name: string): string {
    return this.environment.isAliased(name, this.declared.has(name)) ? aliasOf(name) : name
  }

  wrap(node: Node, before: string, after: string): void {
    this.text.prependRight(node.start, before).appendLeft(node.end, after)
  }

  /** Replaces a stretch of text and keeps its line breaks. */
  replace(start: number, end: number, replacement: string): void {
    this.text.update(start, end, replacement + lineBreaksOf(this.code.slice(start, end)))
  }

  /** Replaces an identifier that is read or assigned, spelling out `{ name }` where it is shorthand. */
  rename(node: Node & { name: string }, replacement: string): void {
    const parent = this.parentOf(node)
    const holder = parent.type === 'AssignmentPattern' && parent.left === node ? this.parentOf(parent) : parent
    const shorthand = holder.type === 'Property' && holder.shorthand
    this.text.update(node.start, node.end, shorthand ? `${node.name}:${replacement}` : replacement)
  }

  /** Ends a statement that relied on a line break, which an edit to its last token may no longer allow. */
  terminate(statement: Node): void {
    const parent = this.parentOf(statement)
    const isLoopHead = parent.type.startsWith('For') && 'body' in parent && parent.body !== statement
    if (!isLoopHead && this.code[statement.end - 1] !== ';' && !this.terminated.has(statement)) {
      this.text.appendLeft(statement.end, ';')
      this.terminated.add(statement)
    }
  }

  private readonly terminated = new Set<Node>()
}
