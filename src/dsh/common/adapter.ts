/** Chooses, for each port, the adapter whose needs the running DSH meets. */
import type { Scope } from '../ports/scope.ts'
import type { PortSource } from '../ports/source.ts'
import type { Cordis } from './cordis.ts'

export interface Adapter<Port> {
  /** Each service and member that the adapter uses, as `service` or `service.member.member`. */
  needs: readonly string[]
  /** Any further check of shape: names what is missing, and changes nothing. */
  check?(ctx: Cordis): string | undefined
  open(ctx: Cordis, scope: Scope): Port
}

export type Adapters<Ports> = { [Name in keyof Ports]: readonly Adapter<Ports[Name]>[] }

function has(ctx: Cordis, path: string): boolean {
  const [name = '', ...members] = path.split('.')
  const read = (value: unknown, member: string): unknown => (value as Record<string, unknown> | undefined)?.[member]
  return members.reduce(read, ctx.get(name)) !== undefined
}

export function lacks(
  ctx: Cordis,
  adapter: Adapter<unknown>,
  present = (path: string): boolean => has(ctx, path),
): string[] {
  try {
    const absent = adapter.needs.filter((path) => !present(path))
    const other = absent.length === 0 ? adapter.check?.(ctx) : undefined
    return other === undefined ? absent : [other]
  } catch (error) {
    return [String(error)]
  }
}

export async function pluginsLoaded(ctx: Cordis): Promise<void> {
  // Another plugin's failure to load is DSH's to report.
  await (ctx.get('loader') as { await?(): Promise<unknown> } | undefined)?.await?.().catch(() => {})
}

export function portSource<Ports extends object>(ctx: Cordis, adapters: Adapters<Ports>): PortSource<Ports> {
  // A look-up goes through Cordis's proxies, and while DSH boots every port is asked about hundreds of times.
  const known = new Map<string, boolean>()
  function present(path: string): boolean {
    if (known.has(path)) return known.get(path)!
    const found = has(ctx, path)
    // A service can gain a member without announcing it.
    if (found || !has(ctx, path.split('.')[0]!)) known.set(path, found)
    return found
  }
  ctx.on('internal/service', (changed: string) => {
    for (const path of known.keys()) if (path === changed || path.startsWith(`${changed}.`)) known.delete(path)
  })
  const missing = (name: keyof Ports): string | undefined => {
    if (
      adapters[name].some(
        (adapter) => adapter.needs.every((path) => known.get(path)) && !lacks(ctx, adapter, present)[0],
      )
    )
      return undefined
    // The adapter that lacks least is the one written for this DSH, so its complaint is the useful one.
    const [nearest = []] = adapters[name]
      .map((adapter) => lacks(ctx, adapter, present))
      .sort((a, b) => a.length - b.length)
    return nearest.join(', ') || undefined
  }
  return {
    names: Object.keys(adapters) as (keyof Ports & string)[],
    missing,
    open(name, scope) {
      const adapter = adapters[name].find((candidate) => lacks(ctx, candidate).length === 0)
      if (!adapter) throw new Error(`This DSH lacks ${missing(name)}.`)
      return adapter.open(ctx, scope)
    },
    onChange: (listener) => ctx.on('internal/service', listener),
    settled: () => pluginsLoaded(ctx),
  }
}
