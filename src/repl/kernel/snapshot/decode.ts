// Reads segments back into values. Each step mirrors one in encode.ts.
import { types } from 'node:util'
import { countBelow } from '../compile/parse.ts'
import { stampIn, type Stamp } from '../marks.ts'
import { ownValue } from '../reflect.ts'
import { Reader } from './bytes.ts'
import { Flag, MAX_KEYS, Tag, type Origin, type Segment } from './format.ts'
import { KINDS, type Kind } from './kinds.ts'
import { findAgain } from './known.ts'
import { instancePrivates, staticPrivates } from './privates.ts'
import { brand, membersOf, rebuild } from './rebuild.ts'

/** Takes the numbers of a segment that could not be read. */
const MISSING = Symbol('missing')

export class Decoder {
  private readonly values: unknown[] = []
  private keys: string[] = []
  private queue: (object | (() => void))[] = []
  private origins: { origin: Origin; exports: unknown }[] = []
  private in = new Reader(Buffer.alloc(0))
  /** Where each segment's numbers start. */
  private readonly firsts: number[] = []
  private texts: string[] = []
  private shared = new Set<number>()

  /**
   * `load` gives the segment's origins. After a failure, the values that share objects with this one fail too.
   * Besides the value, it gives the texts of its functions and the indexes of the segments that it shares parts with.
   */
  async segment(
    bytes: Buffer,
    { count, origins }: Segment,
    load: (origin: Origin) => Promise<{ exports: unknown }>,
  ): Promise<{ value: unknown; texts: string[]; shared: Set<number> }> {
    const first = this.values.length
    this.firsts.push(first)
    try {
      this.origins = []
      for (const origin of origins) this.origins.push({ origin, ...(await load(origin)) })
      this.in = new Reader(bytes)
      this.keys = []
      this.queue = []
      this.texts = []
      this.shared = new Set()
      const value = this.value()
      for (const object of this.queue) {
        if (typeof object === 'function') object()
        else if (Array.isArray(object)) this.array(object)
        else this.properties(object, true)
      }
      return { value, texts: this.texts, shared: this.shared }
    } catch (error) {
      this.values.length = first + count
      this.values.fill(MISSING, first)
      throw error
    }
  }

  private readonly value = (): unknown => {
    const tag = this.in.count()
    switch (tag) {
      case Tag.undefined:
        return undefined
      case Tag.null:
        return null
      case Tag.true:
      case Tag.false:
        return tag === Tag.true
      case Tag.count:
        return this.in.count()
      case Tag.number:
        return this.in.number()
      case Tag.bigint: {
        const digits = this.in.string()
        return digits.startsWith('-') ? -BigInt(`0x${digits.slice(1)}`) : BigInt(`0x${digits}`)
      }
      case Tag.string:
        return this.in.string()
      case Tag.sharedString:
        return this.number(this.in.string())
      case Tag.reference: {
        const number = this.in.count()
        const value = this.values[number]
        if (number < (this.firsts.at(-1) ?? 0)) this.shared.add(countBelow(this.firsts, number + 1) - 1)
        if (value === MISSING) throw new Error('it shares a part with another lost value')
        return value
      }
      case Tag.symbol:
      case Tag.registeredSymbol: {
        const number = this.values.push(undefined) - 1
        const description = this.value() as string
        return (this.values[number] = tag === Tag.symbol ? Symbol(description) : Symbol.for(description))
      }
      case Tag.known:
        return this.number(this.known())
      case Tag.function:
        return this.function()
      case Tag.prototype:
        return ownValue(this.value(), 'prototype')
      case Tag.plainObject:
        return this.enqueue({})
      case Tag.plainArray:
        return this.enqueue([])
      case Tag.instance:
        return this.instance()
      default:
        throw new Error(`the snapshot has an unknown tag, ${tag}`)
    }
  }

  private number<T>(value: T): T {
    this.values.push(value)
    return value
  }

  private enqueue(value: object, fill?: () => void): object {
    this.queue.push(fill ?? value)
    return this.number(value)
  }

  private list(): unknown[] {
    const values: unknown[] = []
    for (let left = this.in.count(); left > 0; left--) values.push(this.value())
    return values
  }

  private known(): unknown {
    const { origin, exports } = this.origins[this.in.count()] as (typeof this.origins)[number]
    const path = JSON.parse(this.in.string()) as string[]
    return findAgain(origin, exports, { path, fingerprint: this.in.count() })
  }

  private instance(): object {
    const kind = KINDS[this.in.count()] as Kind
    const created = kind.create(...(this.list() as never[]))
    const classes = this.list() as object[]
    const value = classes.reduce(brand, created)
    return this.enqueue(value, () => {
      const prototype = this.value() as object | null
      if (Object.getPrototypeOf(value) !== prototype) Object.setPrototypeOf(value, prototype)
      for (const each of classes) instancePrivates.get(each)?.write(value, this.list())
      for (let left = kind.members ? this.in.count() : 0; left > 0; left--)
        kind.members?.add(value as never, this.value)
      if (types.isArrayBuffer(value)) new Uint8Array(value).set(this.in.bytes())
      if (types.isNativeError(value)) value.stack = undefined
      if (Array.isArray(value)) this.array(value)
      else this.properties(value, false)
    })
  }

  private function(): object {
    const text = this.in.string()
    this.texts.push(text)
    const stamp = stampIn(text) as Stamp
    const fn = rebuild(text, stamp)
    const members = membersOf(fn, stamp)
    const add = (value: object): object =>
      this.enqueue(value, () => {
        Object.setPrototypeOf(value, this.value() as object | null)
        staticPrivates.get(value)?.write(value, this.list())
        for (const key of Reflect.ownKeys(value)) Reflect.deleteProperty(value, key)
        this.properties(value, false)
      })
    add(fn)
    if (this.in.count()) add((ownValue(fn, 'prototype') ?? {}) as object)
    for (let left = this.in.count(); left > 0; left--) add(members.get(this.in.count()) as object)
    return fn
  }

  private array(array: unknown[]): void {
    const length = this.in.count()
    for (let index = 0; index < length; index++) {
      if (this.in.peek() === Tag.holes) {
        this.in.count()
        break
      }
      array[index] = this.value()
    }
    this.properties(array, false)
  }

  /** Assignment is much faster than definition, and the same on a plain object. */
  private properties(holder: object, isPlain: boolean): void {
    const head = this.in.count()
    for (let left = Math.floor(head / 2); left > 0; left--) {
      const key = this.key()
      const flags = this.in.count()
      const isStack = key === 'stack' && flags === Flag.hidden && types.isNativeError(holder)
      if (isStack || (isPlain && flags === 0 && key !== '__proto__')) {
        ;(holder as Record<PropertyKey, unknown>)[key] = this.value()
        continue
      }
      const [get, set] = flags & Flag.accessor ? (this.list() as (() => unknown)[]) : []
      Object.defineProperty(holder, key, {
        ...(flags & Flag.accessor ? { get, set } : { value: this.value(), writable: !(flags & Flag.readOnly) }),
        enumerable: !(flags & Flag.hidden),
        configurable: !(flags & Flag.fixed),
      })
    }
    if (head % 2 === 0) Object.preventExtensions(holder)
  }

  private key(): PropertyKey {
    const number = this.in.count()
    if (number) return this.keys[number - 1] as string
    const key = this.value() as PropertyKey
    if (typeof key === 'string' && this.keys.length < MAX_KEYS) this.keys.push(key)
    return key
  }
}
