// The thread that stays responsive. It stops a busy main thread, and ends the kernel when the host is gone.
import { Session } from 'node:inspector'
import { Socket } from 'node:net'
import { parentPort, workerData } from 'node:worker_threads'
import { CONTROL, splitLines, TAG_VARIABLE } from '../kernel-channels.ts'
import { kill, killTrees } from '../kernel-children.ts'
import type { Control } from '../kernel-protocol.ts'
import { HEARD, STOP, YIELD, type Signals, type Spawned } from './signals.ts'

/** How long the main thread has to stop by itself. It grows, so that a slow machine still gets to answer. */
const FIRST_PATIENCE_MS = 15

export function watch(): void {
  const signals = workerData as Signals
  const kernelId = process.env[TAG_VARIABLE]?.split(':')[0] ?? ''
  const cellOfChild = new Map<number, number>()
  parentPort?.on('message', ({ pid, cell }: Spawned) => {
    if (cell === undefined) cellOfChild.delete(pid)
    else cellOfChild.set(pid, cell)
  })

  let inspector: Session | undefined
  let terminating = false
  function terminate(): void {
    if (terminating) return
    if (!inspector) (inspector = new Session()).connectToMainThread()
    terminating = true
    inspector.post('Runtime.terminateExecution', () => (terminating = false))
  }

  /** Spares what earlier cells left running. A child that nobody announced is one that `execSync` is waiting for. */
  function killChildrenOf(cell: number): void {
    killTrees(
      ({ pid, parent, tag }) =>
        tag === `${kernelId}:${cell}` || (parent === process.pid && (cellOfChild.get(pid) ?? cell) === cell),
    )
  }

  let nudges = 0
  async function interrupt(id: number, cell: number): Promise<void> {
    Atomics.store(signals, STOP, id)
    for (let patience = FIRST_PATIENCE_MS; ; patience *= 1.5) {
      const heard = Atomics.load(signals, HEARD)
      const nudge = ++nudges
      parentPort?.postMessage(nudge)
      await Atomics.waitAsync(signals, HEARD, heard, patience).value
      if (Atomics.load(signals, HEARD) === heard) {
        // In this order, the code that waits for a child never sees it end.
        terminate()
        killChildrenOf(cell)
      } else if (terminating) {
        // A termination that is still on its way would hit the next cell. Further nudges give it something to end.
        await new Promise((resolve) => setTimeout(resolve, 1))
        patience = FIRST_PATIENCE_MS
      } else return killChildrenOf(cell)
    }
  }

  const control = new Socket({ fd: CONTROL })
  let interrupts = Promise.resolve()
  const onLine = (line: string): void => {
    const message = JSON.parse(line) as Control
    if (message.type === 'yield') Atomics.store(signals, YIELD, message.id)
    else interrupts = interrupts.then(() => interrupt(message.id, message.cell)).then(() => void control.write('\n'))
  }
  control.on('data', splitLines(onLine))
  control.on('error', () => {})
  control.on('close', () => {
    try {
      killTrees(({ parent, tag }) => parent === process.pid || tag?.startsWith(`${kernelId}:`) === true)
    } finally {
      // The host made the kernel, or its sandbox wrapper, the leader of a new process group.
      kill(0)
    }
  })
  parentPort?.postMessage(0)
}
