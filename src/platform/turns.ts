/** Runs the jobs of one key one at a time, in the order of their calls. A job that fails does not stop the next. */
export type InTurn = <Result>(key: string, job: () => Promise<Result>) => Promise<Result>

export function createTurns(): InTurn {
  const last = new Map<string, Promise<unknown>>()
  return (key, job) => {
    const result = (last.get(key) ?? Promise.resolve()).then(job, job)
    const forget = (): boolean => last.get(key) === result && last.delete(key)
    last.set(key, result)
    result.then(forget, forget)
    return result
  }
}
