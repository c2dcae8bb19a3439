import PQueue from 'p-queue'

/**
 * Runs `job` on each item, a few at a time, which leaves threads for the host's own file work.
 * After a failure it starts no more, and rejects once those under way have ended, so the caller can clean up.
 */
export async function inBatches<T, R>(items: Iterable<T>, job: (item: T) => Promise<R>): Promise<R[]> {
  const queue = new PQueue({ concurrency: 8 })
  try {
    return await queue.addAll(Array.from(items, (item) => () => job(item)))
  } finally {
    queue.clear()
    await queue.onIdle()
  }
}
