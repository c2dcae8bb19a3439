/** Makes a Cordis plugin of one side of dsh-devdesk. */
import type { Release } from '../ports/scope.ts'
import type { PortSource } from '../ports/source.ts'
import { portSource, type Adapters } from './adapter.ts'
import type { Cordis } from './cordis.ts'

export type Apply = (ctx: Cordis, config?: unknown) => Promise<void>

/** The plugin names no service in `inject` and never throws: either would stop DSH's boot or blank its page. */
export function plugin<Ports extends object>(
  adapters: Adapters<Ports>,
  start: (source: PortSource<Ports>, config: unknown) => Promise<Release>,
): Apply {
  return async (ctx, config) => {
    const started = start(portSource(ctx, adapters), config).catch((error: unknown) => {
      console.error('[devdesk] did not start:', error)
    })
    ctx.effect(() => async () => (await started)?.())
    await started
  }
}
