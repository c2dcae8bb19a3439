/** The entry point of the process behind `program-runner.ts`. */
import type { Order, Reply } from './program-runner.ts'
import { runHere } from './program.ts'

const running = new Map<number, AbortController>()
const send = (reply: Reply): void => void process.send?.(reply, () => {})

process.on('message', ({ id, program }: Order) => {
  if (!program) return running.get(id)?.abort()
  const stop = new AbortController()
  running.set(id, stop)
  void runHere(program, stop.signal, (stderr) => send({ id, stderr })).then((ending) => {
    running.delete(id)
    send({ id, ending })
  })
})
// After a crash of DSH, a git that is changing files is left to finish.
process.on('disconnect', () => process.exit())
send('ready')
