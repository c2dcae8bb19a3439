// One-line previews of bindings. `util.inspect` will not do: it runs getters such as `name` and `Symbol.toStringTag`.
import { types } from 'node:util'
import type { Variable } from '../kernel-protocol.ts'
import type { Bindings } from './bindings.ts'
import { compiledText, unmark } from './marks.ts'
import { builtInValue, classNameOf, dataValue, isObject, nameOf, ownValue, TYPED_ARRAY_PROTOTYPE } from './reflect.ts'

const MAX_CHARS = 160
const MAX_ITEMS = 6
const MAX_DEPTH = 2

export const clip = (text: string): string =>
  text.length > MAX_CHARS ? `${text.slice(0, MAX_CHARS).toWellFormed()}…` : text

function typeOf(value: unknown): string {
  if (!isObject(value)) return value === null ? 'null' : typeof value
  if (typeof value !== 'function' || types.isProxy(value)) return classNameOf(value)
  return /^class\b/.test(compiledText(value)) ? 'class' : 'function'
}

function preview(value: unknown, depth: number): string {
  if (typeof value === 'string') return JSON.stringify(clip(value))
  if (typeof value === 'bigint') return BigInt.asIntN(4096, value) === value ? `${value}n` : '(a very large bigint)'
  if (!isObject(value)) return Object.is(value, -0) ? '-0' : String(value as number)
  const type = typeOf(value)
  if (types.isProxy(value) || types.isPromise(value)) return type
  if (typeof value === 'function') {
    if (depth > 0) return `[${`${type} ${nameOf(value)}`.trim()}]`
    return unmark(compiledText(value).slice(0, 2000)).replace(/\s+/g, ' ')
  }
  if (types.isDate(value)) {
    const time = Date.prototype.getTime.call(value)
    return Number.isNaN(time) ? 'Invalid Date' : new Date(time).toISOString()
  }
  if (types.isRegExp(value)) return `/${builtInValue(RegExp.prototype, value, 'source')}/`
  if (types.isNativeError(value)) return `${type}: ${preview(dataValue(value, 'message'), MAX_DEPTH)}`
  if (types.isArrayBuffer(value)) return `${type}(${builtInValue(ArrayBuffer.prototype, value, 'byteLength')})`

  const inner = (item: unknown): string => preview(item, depth + 1)
  const property = (key: string | number): string =>
    Object.getOwnPropertyDescriptor(value, key)?.get ? '(getter)' : inner(ownValue(value, key))
  const list = <T>(size: number, items: IteratorObject<T>, show: (item: T) => string): string => {
    const shown = depth < MAX_DEPTH ? items.take(MAX_ITEMS).map(show).toArray() : []
    return [...shown, ...(size > shown.length ? ['…'] : [])].join(', ')
  }
  if (types.isMap(value)) {
    const size = builtInValue(Map.prototype, value, 'size')
    return `${type}(${size}) {${list(size, Map.prototype.entries.call(value), ([key, item]) => `${inner(key)} => ${inner(item)}`)}}`
  }
  if (types.isSet(value)) {
    const size = builtInValue(Set.prototype, value, 'size')
    return `${type}(${size}) {${list(size, Set.prototype.values.call(value), inner)}}`
  }
  if (Array.isArray(value) || types.isTypedArray(value)) {
    const size = Array.isArray(value) ? value.length : builtInValue(TYPED_ARRAY_PROTOTYPE, value, 'length')
    const label = type === 'Array' && size <= MAX_ITEMS ? '' : `${type}(${size}) `
    return `${label}[${list(size, Array.from({ length: Math.min(size, MAX_ITEMS) }).keys(), property)}]`
  }
  const keys = depth < MAX_DEPTH ? Object.keys(value) : ['']
  return `${type === 'Object' ? '' : `${type} `}{${list(keys.length, keys.values(), (key) => `${key}: ${property(key)}`)}}`
}

export function listVariables(bindings: Bindings): Variable[] {
  return bindings.list().map(([name, imported]) => {
    const descriptor = bindings.descriptorOf(name)
    if (imported) return { name, type: 'import', preview: clip(`from '${imported.from.specifier}'`), imported: true }
    if (descriptor?.get) return { name, type: 'getter', preview: '(getter)', imported: false }
    return {
      name,
      type: clip(typeOf(descriptor?.value)),
      preview: clip(preview(descriptor?.value, 0)),
      imported: false,
    }
  })
}
