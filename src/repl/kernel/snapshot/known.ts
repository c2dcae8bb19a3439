// Values that belong to Node or to a module, such as `Math.max` or `path.join`. A snapshot holds the way to each.
import { Dirent, Stats } from 'node:fs'
import { isBuiltin } from 'node:module'
import { inspect, promisify, types } from 'node:util'
import { crc32 } from 'node:zlib'
import type { ImportedName } from '../bindings.ts'
import { compiledText, stampIn } from '../marks.ts'
import type { ModuleRequest } from '../modules.ts'
import type { Realm } from '../realm.ts'
import { isObject, ownValue, prototypeOf } from '../reflect.ts'
import type { Origin } from './format.ts'

export interface Known {
  origin: Origin
  path: string[]
}

/** In a path, the step from a function to what `promisify` gives for it, such as that of `exec`. */
const PROMISIFIED = '[promisified]'
const keyOf = (step: string): PropertyKey => (step === PROMISIFIED ? promisify.custom : step)

const MAX_DEPTH = 3
const MAX_PER_ORIGIN = 20_000

const DirentClass = Dirent as new (name: string, type: number) => Dirent
const STATS = ownValue(Stats, 'prototype') as object
const INTRINSICS = {
  asyncFunction: prototypeOf(async () => {}),
  generatorFunction: prototypeOf(function* () {}),
  asyncGeneratorFunction: prototypeOf(async function* () {}),
  direntType: Object.getOwnPropertySymbols(new DirentClass('', 0))[0],
  stats: STATS,
  statsBase: prototypeOf(STATS),
  dirent: Dirent.prototype,
  buffer: Buffer.prototype as object,
  url: URL.prototype,
}
/** Node's classes whose instances are nothing but their own properties. */
const OPEN_PROTOTYPES = new Set<unknown>([STATS, INTRINSICS.statsBase, INTRINSICS.dirent, INTRINSICS.buffer])

const isModule = (origin: Origin): origin is ModuleRequest => origin.how === 'import' || origin.how === 'require'
/** A package or a project file, which may differ when it is loaded again. */
export const isForeign = (origin: Origin): origin is ModuleRequest => isModule(origin) && !isBuiltin(origin.specifier)

const isProjects = (origin: Origin): boolean =>
  isForeign(origin) && /^(?:\.|\/|file:)(?!.*node_modules)/.test(origin.specifier)

/** An object's keys, primitive values and lengths of arrays. */
function outlineOf(holder: object): string {
  const outline = (member: unknown): unknown => (isObject(member) ? ownValue(member, 'length') : member)
  return inspect(
    Object.keys(holder).map((key) => [key, outline(ownValue(holder, key))]),
    { depth: 1, maxArrayLength: null, maxStringLength: null, customInspect: false },
  )
}

/** Tells whether a module's function, or a project file's object with methods, is still the same. */
export function fingerprintOf(origin: Origin, value: unknown): number {
  if (isProjects(origin) && typeof value === 'object' && value && !types.isProxy(value)) {
    const isData = isPlain(value) && !types.isModuleNamespaceObject(value) && !Object.hasOwn(value, 'constructor')
    if (isData) return crc32(outlineOf(value))
  }
  const fn = typeof value === 'function' ? value : ownValue(value, 'constructor')
  return isForeign(origin) && typeof fn === 'function' ? crc32(compiledText(fn)) : 0
}

/** Throws unless the value at this path is what it was. */
export function findAgain(
  origin: Origin,
  exports: unknown,
  { path, fingerprint }: NonNullable<ImportedName['held']>,
): unknown {
  const value = path.reduce((holder, key): unknown => Reflect.get(Object(holder) as object, keyOf(key)), exports)
  if (value === undefined || fingerprintOf(origin, value) !== fingerprint) {
    throw new Error(`${path.join('.') || 'the export'} of '${origin.specifier}' has changed`)
  }
  return value
}

/** Whether an instance of this known class is fully described by its own properties. */
export function isOpenPrototype(prototype: object, { origin }: Known): boolean {
  if (OPEN_PROTOTYPES.has(prototype)) return true
  // A package may keep state in a WeakMap anywhere. The project's own classes are taken at their text.
  const owner = ownValue(prototype, 'constructor')
  return (
    isProjects(origin) &&
    typeof owner === 'function' &&
    !/#[\w$]|\.(?:[gs]et|add|has)\(this\b/.test(compiledText(owner))
  )
}

export async function loadOrigin(realm: Realm, origin: Origin): Promise<{ exports: unknown }> {
  if (isModule(origin)) return await realm.modules.loadAgain(origin)
  if (origin.how === 'tool') return { exports: realm.tools.named(origin.specifier) }
  return { exports: origin.how === 'global' ? realm.bindings.builtIn(origin.specifier) : INTRINSICS }
}

/** Compilers export through getters, and Node loads `fs.promises` through one. No other getter is run. */
function memberOf(holder: object, key: string): unknown {
  try {
    const isExport = key === 'promises' || key === 'subtle' || ownValue(holder, '__esModule') === true
    return isExport ? Reflect.get(holder, key) : ownValue(holder, keyOf(key))
  } catch {
    return undefined
  }
}

const isPlain = (value: object): boolean => [Object.prototype, null].includes(prototypeOf(value))

/** A module's data is copied like any other, since cells may have changed it. Its code is found again. */
function isCode(value: object, key: string | undefined): boolean {
  if (typeof value === 'function' || key === 'prototype' || types.isModuleNamespaceObject(value)) return true
  if (types.isProxy(value)) return key === undefined
  if (!isPlain(value)) return key === undefined && !Array.isArray(value) && !types.isMap(value) && !types.isSet(value)
  return Object.getOwnPropertyNames(value).some((each) => {
    const member = memberOf(value, each)
    return typeof member === 'function' && !stampIn(compiledText(member))
  })
}

export class KnownValues {
  private readonly known = new Map<unknown, Known>()
  private readonly indexed = new Set<unknown>()
  private readonly realm: Realm

  constructor(realm: Realm) {
    this.realm = realm
  }

  get(value: unknown): Known | undefined {
    return this.known.get(value)
  }

  /** Takes in what cells have loaded or named since the last call. `check` may throw to cut that short. */
  update(check: () => void): void {
    const { bindings, modules, tools } = this.realm
    for (const [specifier, tool] of tools.functions)
      this.known.set(tool, { origin: { how: 'tool', specifier }, path: [] })
    for (const specifier of [...bindings.standard, 'ToolCallError', ...bindings.usedGlobals]) {
      this.index({ how: 'global', specifier }, bindings.builtIn(specifier), check)
    }
    this.index({ how: 'intrinsic', specifier: '' }, INTRINSICS, check)
    for (const [exports, request] of modules.loaded) this.index(request, exports, check)
  }

  private index(origin: Origin, root: unknown, check: () => void): void {
    if (this.indexed.has(root) || !isObject(root)) return
    const isOwnedByNode = !isForeign(origin)
    const queue = new Map<unknown, string[]>([[root, []]])
    for (const [value, path] of queue) {
      check()
      // What a cell attached to a built-in object or to a module will not be there after a restart.
      if (typeof value === 'function' && stampIn(compiledText(value))) continue
      const isPatch = this.realm.bindings.patches.has([origin.specifier, ...path].join('.'))
      if (isPatch || (isObject(value) && !isOwnedByNode && !isCode(value, path.at(-1)))) continue
      if (!this.known.has(value)) this.known.set(value, { origin, path })
      if (!isObject(value) || types.isProxy(value) || value === globalThis || ArrayBuffer.isView(value)) continue
      // These lead to the data of other modules.
      if (/^(?:(?:node:)?module|exports|require)$/.test(origin.specifier) && path.length >= Number(isModule(origin)))
        continue
      const keys = path.length < MAX_DEPTH ? [...Object.getOwnPropertyNames(value), PROMISIFIED] : ['prototype']
      for (const key of keys.slice(0, Math.max(0, MAX_PER_ORIGIN - queue.size))) {
        const member = memberOf(value, key)
        if ((isObject(member) || typeof member === 'symbol') && !queue.has(member)) queue.set(member, [...path, key])
      }
    }
    this.indexed.add(root)
  }
}
