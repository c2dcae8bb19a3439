/**
 * Starts programs from a small process of our own. On Linux, Node forks to start one, which stops DSH for as long as
 * copying its page tables takes: tens of milliseconds a command in a large host.
 */
import { fork, type ChildProcess } from 'node:child_process'
import type { Scope } from '../../dsh/ports/scope.ts'
import { libFile } from './package-files.ts'
import { failedWith, runHere, type Ending, type Program, type RunProgram } from './program.ts'

/** Without a program, it asks for the end of the one with that id. */
export type Order = { id: number; program?: Program }
export type Reply = 'ready' | { id: number; stderr: string } | { id: number; ending: Ending }

interface Run {
  onStderr(text: string): void
  end(ending: Ending): void
}

class Runner {
  ready = false
  readonly #child: ChildProcess
  readonly #runs = new Map<number, Run>()
  #lastId = 0
  #closing = false

  constructor(file: string, gone: () => void) {
    const env = { ...process.env, NODE_OPTIONS: '' }
    // Frequent collections give back the memory of a large output, which keeps its own forks cheap.
    const execArgv = ['--max-semi-space-size=1']
    // Detached, so that Ctrl-C in DSH's terminal leaves it to finish the commands of DSH's last moments.
    const child = fork(file, { serialization: 'advanced', execArgv, env, stdio: 'ignore', detached: true })
    this.#child = child.on('message', (reply: Reply) => this.#receive(reply))
    const lost = (): void => {
      for (const run of this.#runs.values()) run.end(failedWith(new Error('The process that ran it has ended.')))
      // One that could never start is not tried again.
      if (this.ready) gone()
      this.ready = false
    }
    child.on('error', lost).on('disconnect', lost)
  }

  run: RunProgram = (program, signal, onStderr) =>
    new Promise((resolve) => {
      const id = ++this.#lastId
      const stop = (): void => this.#send({ id })
      const end = (ending: Ending): void => {
        this.#runs.delete(id)
        signal.removeEventListener('abort', stop)
        resolve(ending)
        if (this.#closing) this.close()
      }
      this.#runs.set(id, { onStderr, end })
      signal.addEventListener('abort', stop)
      this.#send({ id, program })
    })

  /** It ends when its programs have. */
  close(): void {
    this.#closing = true
    if (this.#runs.size === 0 && this.#child.connected) this.#child.disconnect()
  }

  #send(order: Order): void {
    this.#child.send(order)
  }

  #receive(reply: Reply): void {
    if (reply === 'ready') this.ready = true
    else if ('ending' in reply) this.#runs.get(reply.id)?.end(reply.ending)
    else this.#runs.get(reply.id)?.onStderr(reply.stderr)
  }
}

const users = new Map<Scope, string>()
let runner: Runner | undefined

/** The runner starts with the first program and lives while any such scope does. Other systems do not fork. */
export function keepRunner(scope: Scope, file = libFile('program-runner.js')): void {
  if (process.platform !== 'linux' || process.versions.electron) return
  users.set(scope, file)
  scope.defer(() => {
    users.delete(scope)
    if (users.size > 0) return
    runner?.close()
    runner = undefined
  })
}

export const runProgram: RunProgram = (program, signal, onStderr) => {
  if (runner?.ready) return runner.run(program, signal, onStderr)
  const ending = runHere(program, signal, onStderr)
  const [file] = users.values()
  if (file && !runner) {
    const started: Runner = new Runner(file, () => {
      if (runner === started) runner = undefined
    })
    runner = started
  }
  return ending
}
