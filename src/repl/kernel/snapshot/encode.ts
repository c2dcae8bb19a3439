// Writes values as segments (see format.ts). It runs none of their code, and refuses whatever would not come back equal.
import { types } from 'node:util'
import { compiledText, stampIn, type Stamp } from '../marks.ts'
import {
  builtInValue,
  classNameOf,
  isObject,
  nameOf,
  ownValue,
  prototypeOf,
  TYPED_ARRAY_PROTOTYPE,
} from '../reflect.ts'
import type { Writer } from './bytes.ts'
import { Flag, MAX_KEYS, Tag, Unsaveable, Yielded, type Origin } from './format.ts'
import { extraKeysOf, KINDS, type Kind } from './kinds.ts'
import { fingerprintOf, isForeign, isOpenPrototype, type Known, type KnownValues } from './known.ts'
import { Numbering } from './numbering.ts'
import { instancePrivates, staticPrivates } from './privates.ts'
import { membersOf } from './rebuild.ts'

const SHARED_STRING_CHARS = 256
const STEPS_PER_CHECK = 256

const isRawJson = Reflect.get(JSON, 'isRawJSON') as (value: object) => boolean

const stampOf = (value: unknown): Stamp | undefined =>
  typeof value === 'function' ? stampIn(compiledText(value)) : undefined

function refuse(value: object): never {
  const name = classNameOf(value)
  throw new Unsaveable(`holds ${/^[AEIO]/.test(name) ? 'an' : 'a'} ${name}`)
}

export class Encoder {
  /** The cells that the written functions came from. */
  readonly cells = new Set<number>()
  private readonly numbers = new Numbering()
  private readonly keys = new Map<string, number>()
  /** What is still to be written: a plain object or array, or the step that writes any other value's contents. */
  private queue: (object | (() => void))[] = []
  private origins: Origin[] = []
  private steps = 0
  private readonly out: Writer
  private readonly known: KnownValues
  private readonly check: () => void

  constructor(out: Writer, known: KnownValues, check: () => void) {
    this.out = out
    this.known = known
    this.check = check
  }

  /** `end` closes the segment. If anything throws, later segments are written as if this one had never begun. */
  segment(root: unknown, end: () => void): { count: number; origins: Origin[] } {
    const first = this.numbers.size
    this.origins = []
    this.keys.clear()
    try {
      this.value(root)
      for (const object of this.queue) {
        if (typeof object === 'function') object()
        else if (Array.isArray(object)) this.array(object)
        else this.properties(object, Reflect.ownKeys(object))
      }
      end()
      return { count: this.numbers.size - first, origins: this.origins }
    } catch (error) {
      this.out.discard()
      if (!(error instanceof Yielded)) this.numbers.truncate(first)
      throw error
    } finally {
      this.queue = []
    }
  }

  private readonly value = (value: unknown): void => {
    const { out } = this
    if (++this.steps % STEPS_PER_CHECK === 0) this.check()
    switch (typeof value) {
      case 'undefined':
        return out.count(Tag.undefined)
      case 'boolean':
        return out.count(value ? Tag.true : Tag.false)
      case 'number': {
        const isCount = Object.is(value >>> 0, value)
        out.count(isCount ? Tag.count : Tag.number)
        return isCount ? out.count(value) : out.number(value)
      }
      case 'bigint':
        out.count(Tag.bigint)
        return out.string(value.toString(16))
      case 'string':
        if (value.length >= SHARED_STRING_CHARS) return this.numbered(value)
        out.count(Tag.string)
        return out.string(value)
      default:
        return value === null ? out.count(Tag.null) : this.numbered(value as object | symbol)
    }
  }

  private numbered(value: object | symbol | string): void {
    const { out } = this
    const number = this.numbers.get(value)
    if (number !== undefined) {
      out.count(Tag.reference)
      return out.count(number)
    }
    if (typeof value === 'string') {
      this.numbers.add(value)
      out.count(Tag.sharedString)
      return out.string(value)
    }
    const known = this.known.get(value)
    if (known) return this.knownValue(value, known)
    if (typeof value === 'symbol') {
      this.numbers.add(value)
      out.count(Symbol.keyFor(value) === undefined ? Tag.symbol : Tag.registeredSymbol)
      return this.value(value.description)
    }
    if (types.isProxy(value)) refuse(value)
    if (typeof value === 'function') return this.function(value)
    this.object(value)
  }

  private knownValue(value: unknown, { origin, path }: Known): void {
    if (!this.origins.includes(origin)) this.origins.push(origin)
    this.numbers.add(value)
    this.out.count(Tag.known)
    this.out.count(this.origins.indexOf(origin))
    this.out.string(JSON.stringify(path))
    this.out.count(fingerprintOf(origin, value))
  }

  private enqueue(value: object, write?: () => void): void {
    this.numbers.add(value)
    this.queue.push(write ?? value)
  }

  private object(value: object): void {
    const prototype = prototypeOf(value)
    const isArray = Array.isArray(value)
    if (Object.hasOwn(value, 'constructor')) {
      const owner = ownValue(value, 'constructor')
      if (ownValue(owner, 'prototype') === value && this.numbers.get(owner) === undefined && stampOf(owner)) {
        this.out.count(Tag.prototype)
        return this.function(owner as object)
      }
    }
    if (prototype === (isArray ? Array.prototype : Object.prototype)) {
      this.out.count(isArray ? Tag.plainArray : Tag.plainObject)
      return this.enqueue(value)
    }
    if (isRawJson(value)) throw new Unsaveable('holds raw JSON')
    if (types.isModuleNamespaceObject(value) || types.isExternal(value)) refuse(value)

    const index = KINDS.findIndex((each) => each.is(value))
    const kind = KINDS[index] as Kind
    const classes = this.classesWithPrivates(value, kind)
    const parts = kind.parts?.(value as never) ?? []
    this.out.count(Tag.instance)
    this.out.count(index)
    this.list(parts)
    this.list(classes)
    this.enqueue(value, () => {
      this.value(prototype)
      for (const each of classes) this.list(instancePrivates.get(each)?.read(value) || refuse(value))
      if (kind.members) this.out.count(kind.members.count(value as never))
      kind.members?.each(value as never, this.value)
      if (types.isArrayBuffer(value)) this.out.bytes(new Uint8Array(value))
      if (isArray) return this.array(value)
      const length = types.isTypedArray(value) && builtInValue(TYPED_ARRAY_PROTOTYPE, value, 'length')
      this.properties(value, length === false ? Reflect.ownKeys(value) : extraKeysOf(value as Uint8Array, length))
    })
  }

  /** Base class first. Refuses an object that inherits from a class whose state may be out of sight. */
  private classesWithPrivates(value: object, kind: Kind): object[] {
    const classes: object[] = []
    for (let each = prototypeOf(value); each; each = prototypeOf(each)) {
      if (types.isProxy(each)) refuse(each)
      const known = this.known.get(each)
      const owner = ownValue(each, 'constructor')
      if (known && !isForeign(known.origin) && kind.inherits(each)) break
      if (known ? !isOpenPrototype(each, known) : owner !== undefined && !stampOf(owner)) refuse(value)
      if (known && isForeign(known.origin) && this.hasOwnSymbol(value)) refuse(value)
      if (isObject(owner) && instancePrivates.has(owner)) classes.unshift(owner)
    }
    return classes
  }

  /** A module that loads again makes its unexported symbols anew, and would not find what was stored under the old. */
  private hasOwnSymbol(value: object): boolean {
    return Object.getOwnPropertySymbols(value).some((key) => !this.known.get(key) && Symbol.keyFor(key) === undefined)
  }

  private function(fn: object): void {
    const text = compiledText(fn)
    const stamp = stampIn(text)
    const name = nameOf(fn).slice(0, 100)
    if (!stamp) throw new Unsaveable(`holds a function that no cell defined${name && ` (${name})`}`)
    if (stamp.closure)
      throw new Unsaveable(`holds a closure over local variables (cell ${stamp.cell}, line ${stamp.line})`)
    this.cells.add(stamp.cell)
    this.out.count(Tag.function)
    this.out.string(text)

    // Its prototype and a class's methods come into being with it.
    const isNew = (value: unknown): value is object =>
      isObject(value) && this.numbers.get(value) === undefined && !this.known.get(value)
    const ordinary = (value: object) => (): void => {
      this.value(prototypeOf(value))
      const statics = staticPrivates.get(value)
      if (statics) this.list(statics.read(value) || [])
      this.properties(value, Reflect.ownKeys(value))
    }
    this.enqueue(fn, ordinary(fn))
    const prototype = ownValue(fn, 'prototype')
    const hasPrototype = isNew(prototype) && (stamp.form === 'class' || isFreshPrototype(prototype, fn))
    if (stamp.form === 'class' && !hasPrototype)
      throw new Unsaveable(`holds a class whose prototype is shared (${name})`)
    this.out.count(Number(hasPrototype))
    if (hasPrototype) this.enqueue(prototype, ordinary(prototype))
    const members = [...membersOf(fn, stamp)].filter(([, member]) => isNew(member))
    this.out.count(members.length)
    for (const [index, member] of members) {
      this.out.count(index)
      this.enqueue(member, ordinary(member))
    }
  }

  private list(values: unknown[]): void {
    this.out.count(values.length)
    for (const value of values) this.value(value)
  }

  private array(array: unknown[]): void {
    const { length } = array
    // Elements that are not ordinary are written again among the properties.
    const unusual: PropertyKey[] = []
    this.out.count(length)
    for (let index = 0; index < length; index++) {
      const element = Object.getOwnPropertyDescriptor(array, index)
      if (!element) {
        this.out.count(Tag.holes)
        return this.properties(array, [...unusual, ...Reflect.ownKeys(array).slice(index)])
      }
      if (flagsOf(element) !== 0) unusual.push(String(index))
      this.value(element.value)
    }
    if (!Object.getOwnPropertyDescriptor(array, 'length')?.writable) unusual.push('length')
    this.properties(array, [...unusual, ...extraKeysOf(array, length)])
  }

  private properties(holder: object, keys: PropertyKey[]): void {
    const { out } = this
    out.count(2 * keys.length + Number(Object.isExtensible(holder)))
    for (const key of keys) {
      let descriptor = Object.getOwnPropertyDescriptor(holder, key) ?? {}
      // V8 presents an error's stack as an accessor of its own making.
      if (key === 'stack' && isStackAccessor(descriptor)) {
        descriptor = {
          value: (holder as Error).stack,
          writable: true,
          configurable: true,
          enumerable: descriptor.enumerable,
        }
      }
      this.key(key)
      const flags = flagsOf(descriptor)
      out.count(flags)
      if (flags & Flag.accessor) this.list([Reflect.get(descriptor, 'get'), Reflect.get(descriptor, 'set')])
      else this.value(descriptor.value)
    }
  }

  /** The first keys of a segment are numbered from 1, since rows of data repeat them. 0 means that a value follows. */
  private key(key: PropertyKey): void {
    const number = typeof key === 'string' ? this.keys.get(key) : undefined
    this.out.count(number ?? 0)
    if (number) return
    if (typeof key === 'string' && this.keys.size < MAX_KEYS) this.keys.set(key, this.keys.size + 1)
    this.value(key)
  }
}

const STACK_GETTER: unknown = Reflect.get(Object.getOwnPropertyDescriptor(new Error(), 'stack') ?? {}, 'get')

function isStackAccessor(descriptor: PropertyDescriptor): boolean {
  return STACK_GETTER !== undefined && Reflect.get(descriptor, 'get') === STACK_GETTER
}

/** A prototype that was assigned to a function may be any object, and is written as one. */
function isFreshPrototype(prototype: object, fn: object): boolean {
  return ownValue(prototype, 'constructor') === fn || types.isGeneratorFunction(fn)
}

function flagsOf(descriptor: PropertyDescriptor): number {
  const access = 'value' in descriptor ? (descriptor.writable ? 0 : Flag.readOnly) : Flag.accessor
  return access | (descriptor.enumerable ? 0 : Flag.hidden) | (descriptor.configurable ? 0 : Flag.fixed)
}
