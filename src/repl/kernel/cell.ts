// One cell, from its source to its result.
import { setImmediate } from 'node:timers/promises'
import { types } from 'node:util'
import { Script } from 'node:vm'
import type { Done, Request } from '../kernel-protocol.ts'
import { describeReload, trim } from '../kernel-text.ts'
import { missingClosing } from './compile/closing.ts'
import { CellSyntaxError, compile, type Compiled } from './compile/compile.ts'
import { ANY_NAME } from './compile/tree.ts'
import { describeError, type Position } from './errors.ts'
import type { Flow } from './flow.ts'
import { Loan } from './loan.ts'
import { fileOf, unmark } from './marks.ts'
import { Modules, type ModuleRequest } from './modules.ts'
import { show, showBriefly } from './output.ts'
import type { Realm } from './realm.ts'

export type Outcome = Omit<Done, 'type' | 'id' | 'notes'>

/** What compiled code calls. */
interface CellContext {
  /** Assigning one of its properties declares that name. */
  let: object
  var(name: string): void
  function(name: string, value: object): void
  borrow: typeof Loan.take
  last: unknown
}

type Body = (context: CellContext) => Promise<unknown>

const BRIEF_CHARS = 2000
/** Their namesakes in `node:timers/promises` take other arguments, which breaks an earlier `sleep`. */
const TIMERS = /^set(?:Timeout|Interval|Immediate)$/

export class CellRun implements Flow {
  readonly id: number
  readonly cell: number
  stopped = false
  private readonly source: string
  private readonly outputChars: number
  private readonly realm: Realm
  private declared: string[] = []
  private readonly initialised = new Set<string>()
  /** The cell's `var`s, and whether each is new. */
  private readonly hoisted = new Map<string, boolean>()
  private importing: Position | undefined
  private adoptGlobals: (() => void) | undefined

  constructor(realm: Realm, { id, cell, code, outputChars }: Extract<Request, { type: 'run' }>) {
    this.realm = realm
    this.id = id
    this.cell = cell
    this.source = code
    this.outputChars = outputChars
  }

  /** Calls `finish` unless the cell is interrupted or never settles. */
  async run(finish: (outcome: () => Outcome) => void): Promise<void> {
    this.realm.sources.add(this.cell, this.source)
    let compiled: Compiled, body: Body
    try {
      compiled = compile(this.source, this.cell, this.realm.bindings)
      body = new Script(compiled.code, { filename: fileOf(this.cell) }).runInThisContext() as Body
    } catch (error) {
      return finish(() => this.rejection(error))
    }
    try {
      this.declared = compiled.declared
      this.prepare(compiled)
      if (compiled.imports.length > 0) await this.link(compiled.imports)
      // After its own imports, which may prepare what these modules need.
      const unloaded = this.realm.dormant.modulesFor(compiled.needed)
      if (unloaded.size > 0)
        this.realm.note(`[REPL] ${describeReload(await this.realm.dormant.wake(unloaded)).join(' ')}`)
      // An earlier cell may have put the global object in a variable.
      const { bindings } = this.realm
      if (compiled.mentioned.has('globalThis') || compiled.mentioned.has('global') || bindings.captured.has(ANY_NAME))
        this.adoptGlobals = bindings.watchGlobals()
      const context = this.createContext()
      const returned = await body(context)
      const last = compiled.endsInCall && types.isPromise(context.last) ? await context.last : context.last
      // Tool calls that the cell did not await belong to it, and so does what it prints when they return.
      do await setImmediate()
      while (await this.realm.tools.nextReplyFor(this)?.then(() => true))
      this.adoptGlobals?.()
      const outcome = this.success(returned, last)
      finish(() => outcome)
    } catch (error) {
      finish(() => this.failure(error))
    }
  }

  failure(error: unknown): Outcome {
    return { error: describeError(error, this.realm.sources, this.outputChars / 2, this.importing), ...this.progress() }
  }

  /** Which of its names the cell has initialised, for when it ends early. */
  progress(): Pick<Outcome, 'kept' | 'unset'> {
    const { bindings } = this.realm
    Loan.recall()
    this.adoptGlobals?.()
    for (const [name, isNew] of this.hoisted) {
      if (bindings.read(name) !== undefined) this.initialised.add(name)
      else if (isNew) bindings.forget(name)
    }
    return {
      kept: this.declared.filter((name) => this.initialised.has(name)),
      unset: this.declared
        .filter((name) => !this.initialised.has(name))
        .map((name) => (bindings.has(name) ? `${name} (keeps its earlier value)` : name)),
    }
  }

  private prepare(compiled: Compiled): void {
    const { bindings, originals } = this.realm
    for (const name of compiled.declared) {
      const isInUse = name === 'tools' || (TIMERS.test(name) && bindings.usedGlobals.has(name))
      if (isInUse && !bindings.has(name))
        this.realm.note(`Declaring ${name} hides the global from all cells. globalThis.${name} is the original.`)
    }
    bindings.notice(compiled)
    for (const name of compiled.mentioned) {
      const isBuiltIn = bindings.usedGlobals.has(name) && !bindings.has(name) && !compiled.declared.includes(name)
      if (isBuiltIn) originals.watch(name, Reflect.get(globalThis, name))
    }
  }

  private success(returned: unknown, last: unknown): Outcome {
    if (returned !== undefined) return { value: trim(show(returned), this.outputChars) }
    if (last === undefined) return {}
    return { value: trim(showBriefly(last), Math.min(BRIEF_CHARS, this.outputChars)), implicit: true }
  }

  private rejection(thrown: unknown): Outcome {
    const error = thrown instanceof CellSyntaxError ? thrown : new CellSyntaxError(thrown, this.source)
    // V8 puts the position of what only it refuses on the first line of the stack.
    const line = error.line ?? Number(/^cell-\d+:(\d+)/.exec((thrown as Error).stack ?? '')?.[1])
    const frame = line ? `\n${this.realm.sources.frame({ cell: this.cell, line })}` : ''
    return {
      error: unmark(`SyntaxError: ${error.message}${frame}`),
      rejected: true,
      closing: line ? missingClosing(this.source) : undefined,
    }
  }

  private async link(imports: Compiled['imports']): Promise<void> {
    const { modules, bindings, flows } = this.realm
    for (const { specifier, names, line } of imports) {
      this.importing = { cell: this.cell, line }
      const from: ModuleRequest = { how: 'import', specifier }
      // A module that gives only types need not exist at run time.
      const isTypes = names.length > 0 && names.every(({ usedAs }) => usedAs === 'type')
      const { exports } = await modules.load(from).catch((error: unknown) => {
        if (isTypes) return { exports: {} }
        throw error
      })
      flows.guard()
      if (names.length === 0) modules.sideEffects.set(specifier, from)
      for (const { local, exported, usedAs } of names) {
        if (Modules.link(bindings, local, { from, exported }, exports)) {
          this.initialised.add(local)
          continue
        }
        const problem = `The module '${specifier}' has no export named '${exported}'`
        if (usedAs === 'value') throw new SyntaxError(problem)
        this.declared = this.declared.filter((name) => name !== local)
        if (!usedAs) this.realm.note(`${problem}, so it was taken for a type.`)
      }
    }
    this.importing = undefined
  }

  private createContext(): CellContext {
    const { bindings, flows } = this.realm
    const declare = (name: string, value: unknown): boolean => {
      flows.guard()
      bindings.set(name, value)
      this.initialised.add(name)
      return true
    }
    return {
      let: new Proxy({}, { set: (_, name: string, value) => declare(name, value) }),
      var: (name) => {
        this.hoisted.set(name, !bindings.has(name))
        bindings.set(name, bindings.has(name) ? bindings.read(name) : undefined)
      },
      function: (name, value) => declare(name, Object.defineProperty(value, 'name', { value: name })),
      borrow: Loan.take,
      last: undefined,
    }
  }
}
