// The built-in kinds of object: how to tell each, and what it holds besides its properties.
import { inspect, types } from 'node:util'
import { builtInValue, TYPED_ARRAY_PROTOTYPE } from '../reflect.ts'
import { Unsaveable } from './format.ts'

export interface Kind {
  is(value: object): boolean
  /** The built-in prototypes that such an object may inherit from. */
  inherits(prototype: object): boolean
  /** What `create` needs. */
  parts?(value: never): unknown[]
  create(...parts: never[]): object
  /** A collection's members, and how to put them back. */
  members?: {
    count(value: never): number
    each(value: never, visit: (member: unknown) => void): void
    add(value: never, next: () => unknown): void
  }
}

const TYPED_ARRAYS = new Map(
  Object.getOwnPropertyNames(globalThis)
    .filter((name) => /^(?:Big)?(?:Int|Uint|Float)\d+(?:Clamped)?Array$/.test(name))
    .map((name) => [name, Reflect.get(globalThis, name) as Uint8ArrayConstructor]),
)
const BOXES = [Number, String, Boolean, BigInt, Symbol].map(({ prototype }) => prototype as { valueOf(): unknown })

const only = (wanted: object) => (prototype: object) => prototype === wanted
const read = <T extends object>(prototype: object, value: T, ...keys: (keyof T)[]): unknown[] =>
  keys.map((key) => builtInValue(prototype, value, key))
const isA = (owner: { prototype: object }) => (value: object) =>
  Object.prototype.isPrototypeOf.call(owner.prototype, value)

/** Their order is part of the snapshot format. The last one is any ordinary object. */
export const KINDS: Kind[] = [
  { is: Array.isArray, inherits: only(Array.prototype), create: () => [] },
  {
    is: types.isMap,
    inherits: only(Map.prototype),
    create: () => new Map(),
    members: {
      count: (map: Map<unknown, unknown>) => builtInValue(Map.prototype, map, 'size'),
      each: (map, visit) => Map.prototype.forEach.call(map, (value, key) => (visit(key), visit(value))),
      add: (map, next) => void Map.prototype.set.call(map, next(), next()),
    },
  },
  {
    is: types.isSet,
    inherits: only(Set.prototype),
    create: () => new Set(),
    members: {
      count: (set: Set<unknown>) => builtInValue(Set.prototype, set, 'size'),
      each: (set, visit) => Set.prototype.forEach.call(set, (value) => visit(value)),
      add: (set, next) => void Set.prototype.add.call(set, next()),
    },
  },
  {
    is: types.isDate,
    inherits: only(Date.prototype),
    parts: (date) => [Date.prototype.getTime.call(date)],
    create: (time: number) => new Date(time),
  },
  {
    is: types.isRegExp,
    inherits: only(RegExp.prototype),
    parts: (pattern: RegExp) => read(RegExp.prototype, new RegExp(pattern), 'source', 'flags'),
    create: (source: string, flags: string) => new RegExp(source, flags),
  },
  {
    is: (value) => types.isNativeError(value) && !isA(DOMException)(value),
    inherits: (prototype) => prototype === Error.prototype || Object.getPrototypeOf(prototype) === Error.prototype,
    create: () => new Error(),
  },
  {
    is: types.isTypedArray,
    inherits: (prototype) => Object.getPrototypeOf(prototype) === TYPED_ARRAY_PROTOTYPE,
    parts: (view: Uint8Array) =>
      read(TYPED_ARRAY_PROTOTYPE, view, Symbol.toStringTag, 'buffer', 'byteOffset', 'length'),
    create: (name: string, buffer: ArrayBuffer, offset: number, length: number) =>
      Reflect.construct(TYPED_ARRAYS.get(name) as Uint8ArrayConstructor, [buffer, offset, length]) as object,
  },
  {
    is: types.isDataView,
    inherits: only(DataView.prototype),
    parts: (view: DataView) => read(DataView.prototype, view, 'buffer', 'byteOffset', 'byteLength'),
    create: (buffer: ArrayBuffer, offset: number, length: number) => new DataView(buffer, offset, length),
  },
  {
    is: (value) =>
      types.isArrayBuffer(value) && !read(ArrayBuffer.prototype, value, 'resizable', 'detached').includes(true),
    inherits: only(ArrayBuffer.prototype),
    parts: (buffer: ArrayBuffer) => read(ArrayBuffer.prototype, buffer, 'byteLength'),
    create: (size: number) => new ArrayBuffer(size),
  },
  {
    is: types.isBoxedPrimitive,
    inherits: (prototype) => BOXES.includes(prototype),
    parts: (box: object) => [BOXES.find((prototype) => isA({ prototype })(box))?.valueOf.call(box)],
    create: (primitive: unknown) => Object(primitive) as object,
  },
  {
    is: isA(URL),
    inherits: only(URL.prototype),
    parts: (url: URL) => read(URL.prototype, url, 'href'),
    create: (href: string) => new URL(href),
  },
  { is: () => true, inherits: only(Object.prototype), create: () => ({}) },
]

const isIndex = (key: PropertyKey): boolean =>
  typeof key === 'string' && String(Number(key) >>> 0) === key && key !== '4294967295'
const LONG = 1000
const MAX_LISTED = 1_000_000
/** What `inspect` shows of the built-in keys. */
const BUILT_IN_KEYS =
  /\[(?:length|BYTES_PER_ELEMENT|byteLength|byteOffset)\]: \d+|\[buffer\]: ArrayBuffer \{[^}]*\}|\b(?:parent|offset): \[Getter\]/g

/** The own keys besides elements and an array's length. Listing all keys of a long array would take far too long. */
export function extraKeysOf(list: unknown[] | NodeJS.TypedArray, length: number): PropertyKey[] {
  if (length > LONG) {
    // With no elements to show, `inspect` prints just the other keys.
    const options = { maxArrayLength: 0, depth: 0, showHidden: true, customInspect: false, breakLength: Infinity }
    if (/more items[\s,]*\]$/.test(inspect(list, options).replace(BUILT_IN_KEYS, ''))) return []
    if (length > MAX_LISTED) throw new Unsaveable('holds a very long array that also has named properties')
  }
  const keys = Reflect.ownKeys(list)
  let first = keys.length
  while (first > 0 && !isIndex(keys[first - 1] ?? '')) first--
  return keys.slice(first).filter((key) => key !== 'length' || !Array.isArray(list))
}
