import type { RemoteShape } from '../remote.ts'

export interface RemotePort {
  /**
   * Answers the calls that the package's `./typert` export declares. `args` has one entry a parameter.
   * The caller gets the result, or the message of what was thrown.
   */
  serve(shape: RemoteShape, answer: (method: string, args: unknown[], signal: AbortSignal) => unknown): void
}
