// Looks at values without running any of their code: no getter, proxy trap or `toString`.
import { types } from 'node:util'

export function isObject(value: unknown): value is object {
  return (typeof value === 'object' && value !== null) || typeof value === 'function'
}

export function prototypeOf(value: object): object | null {
  return Object.getPrototypeOf(value) as object | null
}

/** The value of an own data property. */
export function ownValue(holder: unknown, key: PropertyKey): unknown {
  return isObject(holder) && !types.isProxy(holder) ? Object.getOwnPropertyDescriptor(holder, key)?.value : undefined
}

/** The value of a data property, own or inherited. */
export function dataValue(holder: object, key: PropertyKey): unknown {
  for (let each: object | null = holder; each && !types.isProxy(each); each = prototypeOf(each)) {
    if (Object.hasOwn(each, key)) return ownValue(each, key)
  }
  return undefined
}

/** Reads a built-in property, such as a map's `size`, past any getter that a subclass puts in its way. */
export function builtInValue<T extends object, K extends keyof T>(prototype: object, value: T, key: K): T[K] {
  return Reflect.get(prototype, key, value) as T[K]
}

export const TYPED_ARRAY_PROTOTYPE = prototypeOf(Uint8Array.prototype) as object

export function nameOf(fn: unknown): string {
  const name = ownValue(fn, 'name')
  return typeof name === 'string' ? name : ''
}

export function classNameOf(value: object): string {
  if (types.isProxy(value)) return 'Proxy'
  const prototype = prototypeOf(value)
  const tag = dataValue(value, Symbol.toStringTag)
  const name = prototype ? nameOf(dataValue(prototype, 'constructor')) : ''
  return name && name !== 'Object' && name !== 'Iterator' ? name : typeof tag === 'string' ? tag : 'Object'
}
