/** Runs a program to its end in this process. `program-runner.ts` has another process do the same. */
import { spawn } from 'node:child_process'
import { codeOf, messageOf } from '../failure.ts'

export interface Program {
  command: string
  args: string[]
  cwd: string
  env: NodeJS.ProcessEnv
  input?: string | Uint8Array
  /** More output than this ends it. */
  maxBytes: number
}

export interface Ending {
  /** Null if a signal ended it. */
  code: number | null
  stdout: Buffer
  tooLong?: boolean
  /** Why it could not start. */
  error?: { code: unknown; message: string }
}

/** Never rejects. The signal ends the program and its helpers, and this still waits for the program to go. */
export type RunProgram = (program: Program, signal: AbortSignal, onStderr: (text: string) => void) => Promise<Ending>

export const runHere: RunProgram = ({ command, args, cwd, env, input, maxBytes }, signal, onStderr) =>
  new Promise<Ending>((resolve) => {
    // A session of its own has no terminal for ssh to ask on, and lets one signal end the helpers too.
    const detached = process.platform !== 'win32'
    const child = spawn(command, args, { cwd, env, detached, windowsHide: true })
    const chunks: Buffer[] = []
    let size = 0
    let error: Ending['error']

    const stop = (): void => {
      // SIGTERM lets git remove its lock files.
      try {
        if (child.pid !== undefined) process.kill(detached ? -child.pid : child.pid, 'SIGTERM')
      } catch {
        // It has ended already.
      }
      child.stdout.destroy()
      child.stderr.destroy()
    }
    signal.addEventListener('abort', stop)
    child.on('error', (cause) => (error = causeOf(cause)))
    child.on('close', (code) => {
      signal.removeEventListener('abort', stop)
      resolve({ code, stdout: Buffer.concat(chunks), tooLong: size > maxBytes, error })
    })
    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size > maxBytes) stop()
      else chunks.push(chunk)
    })
    child.stderr.setEncoding('utf8').on('data', onStderr)
    // It may exit without reading its input; its exit code tells the story.
    child.stdin.on('error', () => {}).end(input)
  }).catch(failedWith)

const causeOf = (error: unknown): Ending['error'] => ({ code: codeOf(error), message: messageOf(error) })

export function failedWith(error: unknown): Ending {
  return { code: null, stdout: Buffer.alloc(0), error: causeOf(error) }
}
