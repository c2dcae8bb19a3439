// `import` and `require` for cells, both rooted in the chat's folder. Remembers what was loaded, and how it was asked
// for, so that a snapshot can ask again, also from another folder.
import { createRequire, isBuiltin } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Bindings, ImportedName } from './bindings.ts'
import { FROM_CELL, isProjectFile, ModuleHooks } from './module-hooks.ts'
import type { Originals } from './originals.ts'

export interface ModuleRequest {
  how: 'import' | 'require'
  specifier: string
}

type Namespace = Record<string, unknown>

const LOAD_MS = 15_000

export class Modules {
  /** What each request gave. */
  readonly loaded = new Map<unknown, ModuleRequest>()
  /** Imports such as `import './polyfill.js'`, by specifier. A restore runs only those of packages. */
  readonly sideEffects = new Map<string, ModuleRequest>()
  /** The CommonJS names that cells can use. */
  readonly cellGlobals: Record<string, unknown>
  /** `import()`, with `import.meta` as its `meta`. */
  readonly dynamicImport: unknown
  private readonly hooks: ModuleHooks
  private readonly originals: Originals
  /** For each load in progress, what makes Node forget it. */
  private readonly unfinished = new Set<() => void>()
  private readonly require: (specifier: string) => unknown

  constructor(folder: string, originals: Originals) {
    this.originals = originals
    const filename = join(folder, '[cell].ts')
    const url = pathToFileURL(filename).href
    const nodeRequire = createRequire(filename)
    this.hooks = new ModuleHooks(url)
    this.require = (specifier) => {
      if (!isBuiltin(specifier)) this.hooks.refresh()
      const undo = this.hooks.attempt()
      this.unfinished.add(undo)
      try {
        return this.remember(nodeRequire(specifier), { how: 'require', specifier })
      } finally {
        this.unfinished.delete(undo)
      }
    }
    const module = { exports: {} }
    const require = Object.assign(this.require, nodeRequire, { main: module })
    this.cellGlobals = { require, module, exports: module.exports, __filename: filename, __dirname: folder }

    const resolve = (specifier: string): string => import.meta.resolve(FROM_CELL + specifier).replace(/\?v=\d+$/, '')
    const dynamicImport = async (specifier: unknown): Promise<unknown> =>
      await this.import({ how: 'import', specifier: String(specifier) })
    this.dynamicImport = Object.assign(dynamicImport, { meta: { url, filename, dirname: folder, main: true, resolve } })
  }

  /** Wrapped, because a module may export a `then`. */
  async load(request: ModuleRequest): Promise<{ exports: unknown }> {
    return { exports: request.how === 'require' ? this.require(request.specifier) : await this.import(request) }
  }

  /** A module may wait at its top level for something that is gone. That must cost only the bindings that need it. */
  loadAgain(request: ModuleRequest): Promise<{ exports: unknown }> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(reject, LOAD_MS, new Error(`its module did not load within ${LOAD_MS / 1000} s`))
      void this.load(request)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer))
    })
  }

  /** By where it leads, since an alias in `tsconfig.json` looks like a package's name. */
  static isOfProject({ specifier }: ModuleRequest): boolean {
    try {
      return isProjectFile(import.meta.resolve(FROM_CELL + specifier))
    } catch {
      // Loading it will name the cause.
      return false
    }
  }

  /** Returns the reader of an imported name, or undefined when the module has no such export. */
  static reader(exports: unknown, exported: string | undefined): (() => unknown) | undefined {
    const namespace = exports as Namespace
    if (exported === undefined) return () => namespace
    if (exported in namespace) return () => namespace[exported]
    // Node finds a CommonJS module's names by reading its text, and misses those that are computed.
    const fallback = Object(namespace.default) as Namespace
    return Object.hasOwn(fallback, exported) ? () => fallback[exported] : undefined
  }

  static link(bindings: Bindings, name: string, imported: ImportedName, exports: unknown): boolean {
    const read = Modules.reader(exports, imported.exported)
    if (read) bindings.link(name, imported, read)
    return read !== undefined
  }

  static linkAgain(bindings: Bindings, name: string, imported: ImportedName, exports: unknown): void {
    if (!Modules.link(bindings, name, imported, exports))
      throw new Error(`'${imported.from.specifier}' no longer exports ${imported.exported}`)
  }

  /** After an interrupt: a module that was cut short must not pass for a loaded one. */
  abandonLoads(): void {
    for (const undo of this.unfinished) undo()
    this.unfinished.clear()
  }

  private async import(request: ModuleRequest): Promise<unknown> {
    const { specifier } = request
    if (!isBuiltin(specifier)) this.hooks.refresh()
    const undo = this.hooks.attempt()
    this.unfinished.add(undo)
    try {
      return this.remember(await import(FROM_CELL + specifier), request)
    } catch (error) {
      undo()
      throw error
    } finally {
      this.unfinished.delete(undo)
    }
  }

  private remember(exports: unknown, request: ModuleRequest): unknown {
    if (!this.loaded.has(exports)) this.loaded.set(exports, request)
    const name = request.specifier.replace(/^node:/, '')
    if (isBuiltin(request.specifier)) this.originals.watch(name, process.getBuiltinModule(request.specifier))
    return exports
  }
}
