// Ends synchronous work that backtracks, which only the timeout of a script can do.
import { createContext, Script } from 'node:vm'

const slot: { work?: () => unknown } = createContext({})
const call = new Script('work()')

/** Gives what `work` returns or, after `ms`, what `late` does. */
export function withinTime<T>(ms: number, work: () => T, late: () => T): T {
  slot.work = work
  try {
    return call.runInContext(slot, { timeout: Math.ceil(ms), displayErrors: false }) as T
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return late()
    throw error
  } finally {
    slot.work = undefined
  }
}
