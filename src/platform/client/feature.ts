/** How browser code declares its half of a feature or flow. */
import type { ClientPorts } from '../../dsh/ports/client/index.ts'
import type { SlotsPort } from '../../dsh/ports/client/slots.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import type { ApisOf, Definition, Used } from '../definition.ts'
import type { Panels } from './panels/registry.ts'

export interface Platform {
  panels: Panels
  /** Puts a component into one of DSH's own places. It may load on demand, and its errors stay with it. */
  inChat: SlotsPort['inChat']
}

export type ClientFeature<Api = unknown> = Definition<ClientPorts, Platform, Api>

/** It runs while the host's feature with the same id, if there is one, and everything in `uses` do. */
export function defineFeature<
  Api,
  Port extends keyof ClientPorts = never,
  Uses extends Record<string, Used> = Record<never, Used>,
>(feature: {
  id: string
  ports?: readonly Port[]
  uses?: Uses
  start(context: Platform & { scope: Scope; ports: Pick<ClientPorts, Port>; uses: ApisOf<Uses> }): Api | Promise<Api>
}): ClientFeature<Api> {
  return { ports: [], uses: {}, ...feature } as unknown as ClientFeature<Api>
}
