// The names that cells have declared. They are properties of the global object, which V8 reads at full speed. A name
// that Node or a library would look for there is stored under an alias that only cells use.
import { runInNewContext, runInThisContext } from 'node:vm'
import type { GlobalUse } from './compile/globals.ts'
import type { Environment } from './compile/tree.ts'
import { aliasOf, CONSTANT, probeOf } from './marks.ts'
import type { ModuleRequest } from './modules.ts'

export interface ImportedName {
  from: ModuleRequest
  /** Absent for the whole module. */
  exported: string | undefined
  /** Says that this is a variable of a snapshot, whose value is this part of the module. */
  held?: { path: string[]; fingerprint: number }
}

/** Libraries test for these to tell where they run. */
const SNIFFED = 'window document self location navigator define Deno Bun jQuery jest importScripts XMLHttpRequest'

const IDENTIFIER = /^[a-z_$][\w$]*$/i

export function defineGlobal(name: string, value: unknown): void {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true })
}

function refuseAssignment(): never {
  throw new TypeError('Assignment to constant variable.')
}

export class Bindings implements Environment {
  readonly captured = new Set<string>()
  /** The language's own globals. Cells use them directly until one is redeclared, since hot loops depend on them. */
  readonly standard = new Set(runInNewContext('Object.getOwnPropertyNames(globalThis)') as string[])
  /** Node's globals that cells have named. Many load on first use, so the rest are left alone. */
  readonly usedGlobals = new Set<string>()
  /** Parts of built-in objects that cells have assigned, such as `process.env.CI`. */
  readonly patches = new Set<string>()
  private readonly entries = new Map<string, ImportedName | undefined>()
  private readonly reserved: Set<string>
  private readonly cellGlobals: Map<string, unknown>
  /** What each alias is until a cell declares its name. */
  private readonly undeclared = new Map<string, PropertyDescriptor>()

  /** `cellGlobals` are what cells see and libraries do not, such as `require`. */
  constructor(cellGlobals: Record<string, unknown>) {
    this.cellGlobals = new Map(Object.entries(cellGlobals))
    this.reserved = new Set([
      ...Object.getOwnPropertyNames(globalThis),
      ...SNIFFED.split(' '),
      ...this.cellGlobals.keys(),
    ])
    this.standard.delete('escape')
    this.standard.delete('unescape')
    // A getter that names its global is several times faster than one that looks it up.
    const getters = runInThisContext(
      `[${[...this.reserved].map((name) => (IDENTIFIER.test(name) ? `()=>${name}` : '')).join()}]`,
      import.meta.url,
    ) as (() => unknown)[]
    for (const [index, name] of [...this.reserved].entries()) {
      this.undeclared.set(name, {
        configurable: true,
        get: this.cellGlobals.has(name) ? () => this.cellGlobals.get(name) : getters[index],
        set: (value: unknown) => {
          if (this.cellGlobals.has(name)) this.cellGlobals.set(name, value)
          else if (name in globalThis) Reflect.set(globalThis, name, value)
          else throw new ReferenceError(`${name} is not defined`)
        },
      })
      this.forget(name)
      Object.defineProperty(globalThis, probeOf(name), {
        get: () => (this.entries.has(name) ? this.read(name) : this.builtIn(name)),
      })
    }
    defineGlobal(CONSTANT, new Proxy({}, { get: (_, name: string) => this.read(name), set: refuseAssignment }))
  }

  isAliased(name: string, declared: boolean): boolean {
    return this.reserved.has(name) && (!this.standard.has(name) || declared || this.entries.has(name))
  }

  isVariable(name: string): boolean {
    return this.has(name) && this.descriptorOf(name)?.writable === true
  }

  /** `delete globalThis.name` forgets a binding. */
  has(name: string): boolean {
    return this.entries.has(name) && Object.hasOwn(globalThis, this.slotOf(name))
  }

  list(): [name: string, imported: ImportedName | undefined][] {
    return [...this.entries].filter(([name]) => this.has(name))
  }

  importOf(name: string): ImportedName | undefined {
    return this.has(name) ? this.entries.get(name) : undefined
  }

  /** What a name means to cells until one of them declares it. */
  builtIn(name: string): unknown {
    return this.cellGlobals.has(name) ? this.cellGlobals.get(name) : Reflect.get(globalThis, name)
  }

  read(name: string): unknown {
    return Reflect.get(globalThis, this.slotOf(name))
  }

  descriptorOf(name: string): PropertyDescriptor | undefined {
    return Object.getOwnPropertyDescriptor(globalThis, this.slotOf(name))
  }

  set(name: string, value: unknown): void {
    defineGlobal(this.slotOf(name), value)
    this.entries.set(name, undefined)
  }

  link(name: string, imported: ImportedName, read: () => unknown): void {
    const set = (value: unknown): void => {
      if (imported.held) return this.set(name, value)
      throw new TypeError(`${name} is an import, which is read-only. Declare it again to reuse the name.`)
    }
    Object.defineProperty(globalThis, this.slotOf(name), { get: read, set, configurable: true })
    this.entries.set(name, imported)
  }

  forget(name: string): void {
    const undeclared = this.undeclared.get(name)
    if (undeclared) Object.defineProperty(globalThis, aliasOf(name), undeclared)
    else Reflect.deleteProperty(globalThis, name)
    this.entries.delete(name)
  }

  /** Learns what a cell is about to do with global names. */
  notice({ mentioned, captured, assigned }: GlobalUse): void {
    for (const name of captured) this.captured.add(name)
    for (const name of mentioned) if (this.reserved.has(name)) this.usedGlobals.add(name)
    for (const path of assigned) {
      const isGlobal = path[0] === 'globalThis' || path[0] === 'global'
      if (this.has(path[0] ?? '')) continue
      const [name, ...rest] = isGlobal ? path.slice(1) : path
      if (name === undefined || /^(?:module|exports|process\.exitCode)\b/.test(path.join('.'))) continue
      if (this.reserved.has(name)) this.patches.add([name, ...rest].join('.'))
      else if (isGlobal && rest.length === 0 && !this.entries.has(name)) this.entries.set(name, undefined)
    }
  }

  /** Returns what takes the globals that appear from now on for bindings, as after `Object.assign(globalThis, …)`. */
  watchGlobals(): () => void {
    const before = new Set(Object.keys(globalThis))
    return () => {
      for (const name of Object.keys(globalThis)) {
        if (before.has(name) || this.entries.has(name)) continue
        if (this.reserved.has(name)) this.patches.add(name)
        else this.entries.set(name, undefined)
      }
    }
  }

  private slotOf(name: string): string {
    return this.reserved.has(name) ? aliasOf(name) : name
  }
}
