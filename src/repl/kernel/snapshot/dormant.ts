// Restored names whose module has not loaded again. Loading runs a file's top-level code, which may be a script with
// effects, so it waits until a cell is about to need one of them.
import type { Lost } from '../../kernel-protocol.ts'
import type { ImportedName } from '../bindings.ts'
import { Modules } from '../modules.ts'
import type { Realm } from '../realm.ts'
import { reasonOf } from './format.ts'
import { findAgain } from './known.ts'

export class Dormant {
  private readonly names = new Map<string, ImportedName>()
  /** For each restored binding, the names that the functions inside it may use. */
  readonly uses = new Map<string, Iterable<string>>()
  private readonly realm: Pick<Realm, 'bindings' | 'modules' | 'flows'>

  constructor(realm: Dormant['realm']) {
    this.realm = realm
  }

  add(name: string, imported: ImportedName): void {
    this.names.set(name, imported)
    this.realm.bindings.link(name, imported, () => {
      const { specifier } = imported.from
      throw new ReferenceError(`${name} is from '${specifier}', which loads again when a cell reads ${name} by name.`)
    })
  }

  /** The specifiers of the modules that code with these names can reach. */
  modulesFor(needed: Iterable<string>): Set<string> {
    if (this.names.size === 0) return new Set()
    const reached = new Set(needed)
    for (const name of reached) for (const each of this.uses.get(name) ?? []) reached.add(each)
    return new Set(this.current().flatMap(([name, { from }]) => (reached.has(name) ? from.specifier : [])))
  }

  /** A module's names wake together, so that an edit to its file cannot come between them. */
  async wake(specifiers: ReadonlySet<string>): Promise<{ reloaded: string[]; lost: Lost[] }> {
    const { bindings, modules, flows } = this.realm
    const loads = new Map<string, Promise<{ exports: unknown }>>()
    const reloaded = new Set<string>()
    const lost: Lost[] = []
    for (const [name, imported] of this.current()) {
      const { from, held } = imported
      if (!specifiers.has(from.specifier)) continue
      const key = `${from.how} ${from.specifier}`
      const loading = loads.get(key) ?? modules.loadAgain(from)
      loads.set(key, loading)
      try {
        const { exports } = await loading
        flows.guard()
        reloaded.add(from.specifier)
        if (held) bindings.set(name, findAgain(from, exports, held))
        else Modules.linkAgain(bindings, name, imported, exports)
      } catch (error) {
        // A stopped cell leaves the name as it is.
        flows.guard()
        bindings.forget(name)
        lost.push({ name, reason: reasonOf(error) })
      }
      this.names.delete(name)
    }
    return { reloaded: [...reloaded], lost }
  }

  /** Without those that have been declared or assigned since. */
  private current(): [string, ImportedName][] {
    return [...this.names].filter(([name, imported]) => this.realm.bindings.importOf(name) === imported)
  }
}
