/** What a feature or flow declares, on either side of the wire. */
import type { Scope } from '../dsh/ports/scope.ts'

export interface Definition<Ports, Context, Api = unknown> {
  id: string
  ports: readonly (keyof Ports)[]
  uses: Record<string, { id: string }>
  start(context: Context & { scope: Scope; ports: Ports; uses: Record<string, unknown> }): Api | Promise<Api>
}

export interface Used<Api = unknown> {
  id: string
  start(context: never): Api | Promise<Api>
}

/** The public interfaces of the features that a flow uses. */
export type ApisOf<Uses> = { [Name in keyof Uses]: Uses[Name] extends Used<infer Api> ? Awaited<Api> : never }

export function usedIds({ uses }: { uses: Record<string, { id: string }> }): string[] {
  return Object.values(uses).map(({ id }) => id)
}

export function resolveUses(
  { uses }: { uses: Record<string, { id: string }> },
  need: (id: string) => unknown,
): Record<string, unknown> {
  return Object.fromEntries(Object.entries(uses).map(([name, { id }]) => [name, need(id)]))
}
