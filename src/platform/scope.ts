import type { Release, Scope } from '../dsh/ports/scope.ts'

export interface OwnedScope extends Scope {
  /** Resolves when every release has finished. One that fails is reported and does not stop the others. */
  close(): Promise<void>
}

export function createScope(report: (error: unknown) => void): OwnedScope {
  const closing = new AbortController()
  const releases: Release[] = []
  let closed: Promise<void> | undefined
  const run = async (release: Release): Promise<void> => {
    try {
      await release()
    } catch (error) {
      report(error)
    }
  }
  const drain = async (): Promise<void> => {
    closing.abort()
    for (const release of releases.splice(0).reverse()) await run(release)
  }
  return {
    signal: closing.signal,
    defer(release) {
      if (closing.signal.aborted) void run(release)
      else releases.push(release)
    },
    close: () => (closed ??= drain()),
  }
}
