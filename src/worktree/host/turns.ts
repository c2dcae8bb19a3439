const last = new Map<string, Promise<unknown>>()

/** Runs the jobs of one key one at a time, in the order of their calls. */
export function inTurn<T>(key: string, job: () => Promise<T>): Promise<T> {
  const result = (last.get(key) ?? Promise.resolve()).then(job, job)
  const forget = (): boolean => last.get(key) === result && last.delete(key)
  last.set(key, result)
  result.then(forget, forget)
  return result
}
