// Keeps the kernel alive through what would end an ordinary Node program, and tracks child processes.
import type { ChildProcess } from 'node:child_process'
import { subscribe } from 'node:diagnostics_channel'
import type { Worker } from 'node:worker_threads'
import { trim } from '../kernel-text.ts'
import type { CellRun, Outcome } from './cell.ts'
import { describeError, positionsOf } from './errors.ts'
import { Stopped } from './flow.ts'
import type { Realm } from './realm.ts'
import type { Spawned } from './signals.ts'

const NOTE_CHARS = 1500

interface Cells {
  running(): CellRun | undefined
  finish(run: CellRun, outcome: () => Outcome): void
}

class Exit extends Error {
  override name = 'Exit'
}

export function containStrays(realm: Realm, watchdog: Worker, cells: Cells): void {
  const { flows } = realm
  const cellOf = (error: unknown): number | undefined => flows.current?.cell ?? positionsOf(error).at(-1)?.cell

  function report(kind: string, error: unknown): void {
    if (error instanceof Stopped) return
    const cell = cellOf(error)
    const description = trim(describeError(error, realm.sources, NOTE_CHARS), 2 * NOTE_CHARS)
    realm.note(`${kind} ${cell === undefined ? 'in the background' : `from cell ${cell}`}: ${description}`)
  }

  function end(run: CellRun, outcome: () => Outcome): void {
    flows.stop(run)
    cells.finish(run, outcome)
  }

  process.on('unhandledRejection', (error) => report('Unhandled rejection', error))
  process.on('uncaughtException', (error) => {
    // What the cell awaits would now never settle, so it fails as a program would.
    const run = cells.running()
    if (run && !(error instanceof Stopped) && cellOf(error) === run.cell) end(run, () => run.failure(error))
    else report('Uncaught error', error)
  })

  process.exit = (code = process.exitCode): never => {
    const exit = new Exit(`process.exit(${code ?? ''}) was called. It ends the cell, not the REPL.`)
    const run = cells.running()
    process.exitCode = undefined
    if (!run || flows.current !== run) throw exit
    end(run, () => (Number(code ?? 0) === 0 ? {} : run.failure(exit)))
    throw new Stopped(run)
  }

  subscribe('child_process', (message) => {
    const { process: child } = message as { process: ChildProcess }
    const cell = flows.current?.cell ?? realm.cell
    child.once('spawn', () => {
      const { pid = 0 } = child
      watchdog.postMessage({ pid, cell } satisfies Spawned)
      child.once('exit', () => watchdog.postMessage({ pid } satisfies Spawned))
    })
  })
}
