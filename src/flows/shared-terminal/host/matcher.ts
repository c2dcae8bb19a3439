/** Runs an agent's regular expression on a thread of its own: one that backtracks without end stops nothing else. */
import { once } from 'node:events'
import { Worker } from 'node:worker_threads'

const SEARCH = `
  const { parentPort, workerData } = require('node:worker_threads')
  parentPort.on('message', (text) => parentPort.postMessage(text.search(workerData)))`
const MAX_SEARCH_MS = 2000

export interface Matcher {
  /** The line in which the first match starts. Rejects if the search takes too long. */
  lineIn(text: string, signal: AbortSignal): Promise<string | undefined>
  close(): Promise<unknown>
}

/** Throws if the pattern is not a regular expression. `^` and `$` match at each line. */
export async function startMatcher(pattern: string): Promise<Matcher> {
  // Making it only parses it. It is compiled where it first runs.
  const worker = new Worker(SEARCH, { eval: true, execArgv: [], workerData: new RegExp(pattern, 'm') })
  // The search that is under way gets the error. One that comes later must not end the host.
  worker.on('error', () => {})
  await once(worker, 'online')
  return {
    close: () => worker.terminate(),
    async lineIn(text, signal) {
      const late = AbortSignal.timeout(MAX_SEARCH_MS)
      worker.postMessage(text)
      try {
        const [at] = (await once(worker, 'message', { signal: AbortSignal.any([signal, late]) })) as [number]
        if (at < 0) return undefined
        const end = text.indexOf('\n', at)
        return text.slice(at > 0 ? text.lastIndexOf('\n', at - 1) + 1 : 0, end < 0 ? undefined : end)
      } catch (error) {
        if (!late.aborted) throw error
        throw new Error(`wait_for took over ${MAX_SEARCH_MS / 1000} s to search the output. Use a simpler pattern.`)
      }
    },
  }
}
