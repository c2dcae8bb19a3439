/** What the model is told when its variables are not as its own cells left them. */
import type { PastCell } from '../../dsh/ports/host/code-runner.ts'
import type { Lost } from '../kernel-protocol.ts'
import { describeReload, listed } from '../kernel-text.ts'
import type { Entry } from './snapshots.ts'

const MAX_CELLS = 5
const ROLLED_BACK = 'Rolled back, with their effects on files left as they are and nothing run again, are the cells'
const NOT_COPIED = 'The copy lacks what these cells did to variables'

/** Where a kernel's first state comes from. */
export interface Recovery {
  entry?: Entry
  /** What the snapshot left out, and what did not come back. */
  lost: Lost[]
  reloaded: string[]
  /** Why a newer snapshot could not be used. */
  failure?: string
}

const quoted = (descriptions: readonly string[]): string =>
  listed(
    descriptions.map((text) => JSON.stringify(text.slice(0, 80).toWellFormed())),
    MAX_CELLS,
  )

/** Remembers what one chat has been told, so that nothing is said twice. */
export class Notices {
  /** The cells before this place in the log have been accounted for. */
  #position = 0
  #snapshot?: string
  readonly #lost = new Set<string>()
  /** The last thing told was the recovery that the next kernel will make. */
  #announced = false
  /** How the last kernel ended, such as "ran out of memory", if it was not simply put to sleep. */
  cause?: string

  /** `cells` are the chat's earlier cells, `inherited` how much of its log is its parent's, `seq` the current cell. */
  recovered(recovery: Recovery, cells: readonly PastCell[], inherited: number, seq: number): string | undefined {
    const { entry, reloaded, failure } = recovery
    const repeat = this.#announced && entry?.id === this.#snapshot
    if (entry?.id !== this.#snapshot) this.#lost.clear()
    const lost = recovery.lost.filter(({ name }) => !this.#lost.has(name))
    const from = Math.max(entry?.position ?? 0, failure === undefined ? this.#position : 0)
    const missing = cells.filter((cell) => cell.seq >= from)
    const undone = [...(repeat ? [] : (entry?.behind ?? [])), ...missing.map(({ description }) => description)]
    const sentences = [
      this.cause && `The last process ${this.cause}.`,
      failure !== undefined && `A snapshot could not be restored: ${failure.replace(/\.$/, '')}.`,
      !repeat && (entry || missing.length > 0) && opening(entry, missing, inherited),
      entry && undone.length > 0 && `${entry.origin === 'copy' ? NOT_COPIED : ROLLED_BACK}: ${quoted(undone)}.`,
      ...describeReload({ lost, reloaded }),
    ].filter(Boolean)
    this.#position = seq
    this.#snapshot = entry?.id
    this.#announced = false
    this.cause = undefined
    for (const { name } of lost) this.#lost.add(name)
    return sentences.length > 0 ? `[REPL] ${sentences.join(' ')}` : undefined
  }

  /** For the result of the cell that a kernel died in: what the next one will start from. */
  died(entry: Entry | undefined, cells: readonly PastCell[], seq: number): string {
    const current = { seq, description: 'this cell', code: '', ran: true }
    this.cause = undefined
    const notice = this.recovered({ entry, lost: entry?.lost ?? [], reloaded: [] }, [...cells, current], 0, seq + 1)
    this.#announced = true
    return notice ?? ''
  }
}

function opening(entry: Entry | undefined, missing: readonly PastCell[], inherited: number): string {
  if (entry?.origin === 'reset') return 'The user reset the REPL: all earlier variables are gone.'
  if (entry?.origin === 'copy') return "Variables are a copy of the parent chat's, without its timers and processes."
  if (entry) return 'Variables are restored from the last snapshot; timers and child processes are gone.'
  return missing.every(({ seq }) => seq < inherited)
    ? 'This chat was forked at a point older than the snapshots kept, so it starts with no variables.'
    : 'No snapshot holds the earlier cells, so there are no variables. Nothing was run again.'
}
