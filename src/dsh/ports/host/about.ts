export interface AboutPort {
  /** DSH's version, for people to read. Nothing may depend on it. Undefined if it cannot be found. */
  version(): Promise<string | undefined>
}
