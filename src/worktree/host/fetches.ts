/** One fetch serves every chat that needs one no newer than it. */
import type { Localized } from '../../platform/failure.ts'
import type { Context } from './context.ts'
import { fetchBase, type Base } from './git/base.ts'
import type { Repo } from './git/repo.ts'
import { inTurn } from './turns.ts'

/** Resolves when a fetch that began at `since` or later has ended, with the reason if that failed. */
export type FetchSince = (repo: Repo, base: Base, since: number) => Promise<Localized | undefined>

export function createFetches(context: Context): FetchSince {
  const ended = new Map<string, { began: number; note?: Localized }>()
  return async (repo, base, since) => {
    const key = `fetch ${repo.commonDir} ${base.upstream?.remote} ${base.upstream?.branch}`
    const isFresh = (): boolean => (ended.get(key)?.began ?? 0) >= since
    if (!isFresh())
      await inTurn(key, async () => {
        if (isFresh()) return
        const began = Date.now()
        ended.set(key, { began, note: await fetchBase(repo, base, context.settings().fetchTimeoutMs, context.closing) })
      })
    return ended.get(key)?.note
  }
}
