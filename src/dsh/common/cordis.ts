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
  type Method = (this: unknown, ...args: unknown[]) => unknown
  // Cordis hands out proxies of its services, and of their methods; identity holds only on the original.
  const owner = (Reflect.get(target, Symbol.for('cordis.original')) as Target | undefined) ?? target
  const own = Object.getOwnPropertyDescriptor(owner, name)
  const original = owner[name] as Method
  const installed: Method = function (...args) {
    const bound = original.bind(this)
    return (scope.signal.aborted ? bound : (wrap(bound as Target[Name]) as Method)).apply(this, args)
  }
  Object.defineProperty(owner, name, {
    value: installed,
    configurable: true,
    writable: true,
    enumerable: own?.enumerable,
  })
  scope.defer(() => {
    if (owner[name] !== installed) return
    if (own) Object.defineProperty(owner, name, own)
    else Reflect.deleteProperty(owner, name)
  })
}
