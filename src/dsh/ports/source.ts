import type { Release, Scope } from './scope.ts'

/** The ports of one side (host or browser), as far as the running DSH can supply them. */
export interface PortSource<Ports> {
  readonly names: readonly (keyof Ports & string)[]
  /** What DSH lacks for this port, or undefined if it can be opened. Changes nothing. */
  missing(name: keyof Ports): string | undefined
  /** Whatever the port registers or wraps is undone when `scope` closes. */
  open<Name extends keyof Ports>(name: Name, scope: Scope): Ports[Name]
  /** Calls back, synchronously, when one of DSH's services comes or goes. */
  onChange(listener: () => void): Release
  /** Resolves when DSH has loaded its plugins, after which a missing port is really missing. */
  settled(): Promise<void>
}
