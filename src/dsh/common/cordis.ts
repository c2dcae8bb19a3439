/** The part of Cordis, DSH's plugin framework, that every adapter uses. */
import type { Release, Scope } from '../ports/scope.ts'

export interface Cordis {
  get(name: string): unknown
  on(event: string, listener: (...args: never[]) => unknown, options?: { prepend?: boolean }): () => void
  effect(acquire: () => Release): unknown
}

/** A service whose presence the adapter's `needs` has established. */
export function service<Shape>(ctx: Cordis, name: string): Shape {
  return ctx.get(name) as Shape
}

/** Listens to a DSH event until the scope closes. */
export function listen(ctx: Cordis, scope: Scope, ...args: Parameters<Cordis['on']>): void {
  scope.defer(ctx.on(...args))
}

type Method = (this: unknown, ...args: unknown[]) => unknown

/** Our wraps of one method, innermost first. They share one replacement, so that any of them can be the first to go. */
interface Stack {
  wraps: Set<(original: Method) => Method>
  restore(): void
}

const stacks = new WeakMap<object, Stack>()

function install(owner: object, name: PropertyKey): Stack {
  const own = Object.getOwnPropertyDescriptor(owner, name)
  const original = Reflect.get(owner, name) as Method
  const wraps: Stack['wraps'] = new Set()
  const installed: Method = function (...args) {
    let method = original.bind(this)
    for (const wrap of wraps) method = wrap(method).bind(this)
    return method(...args)
  }
  Object.defineProperty(owner, name, {
    value: installed,
    configurable: true,
    writable: true,
    enumerable: own?.enumerable,
  })
  function restore(): void {
    if (Reflect.get(owner, name) !== installed) return
    if (own) Object.defineProperty(owner, name, own)
    else Reflect.deleteProperty(owner, name)
  }
  const stack = { wraps, restore }
  stacks.set(installed, stack)
  return stack
}

/**
 * Replaces a method until the scope closes. If another plugin has wrapped it again by then,
 * ours stays in the chain and only passes calls on.
 */
export function wrapMethod<Target extends object, Name extends keyof Target>(
  scope: Scope,
  target: Target,
  name: Name,
  wrap: (original: Target[Name]) => Target[Name],
): void {
  // Cordis hands out proxies of its services, and of their methods; identity holds only on the original.
  const owner = (Reflect.get(target, Symbol.for('cordis.original')) as Target | undefined) ?? target
  const stack = stacks.get(owner[name] as Method) ?? install(owner, name)
  const whileOpen = (original: Method): Method =>
    scope.signal.aborted ? original : (wrap(original as Target[Name]) as Method)
  stack.wraps.add(whileOpen)
  scope.defer(() => {
    stack.wraps.delete(whileOpen)
    if (stack.wraps.size === 0) stack.restore()
  })
}
