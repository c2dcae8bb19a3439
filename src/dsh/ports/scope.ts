/** Undoes one registration. */
export type Release = () => void | Promise<void>

/** The lifetime of a feature or a port. Whatever it acquires is registered here, in the same place. */
export interface Scope {
  /** Aborts when the scope starts to close. */
  readonly signal: AbortSignal
  /** Runs `release` when the scope closes, last registered first; at once if it has closed already. */
  defer(release: Release): void
}
