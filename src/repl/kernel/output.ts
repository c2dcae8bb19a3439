// Writes to the host. Everything is written synchronously, so that it arrives even if the cell then hangs or crashes,
// and in order with what child processes print. The host trims floods.
import { Console } from 'node:console'
import { writeSync } from 'node:fs'
import { Writable } from 'node:stream'
import { setImmediate } from 'node:timers'
import { inspect, type InspectOptions } from 'node:util'
import { MESSAGES } from '../kernel-channels.ts'
import type { KernelMessage } from '../kernel-protocol.ts'

const STDOUT = 1
/** After this many writes in one go, output is gathered into blocks: a system call for each line is slow. */
const DIRECT_WRITES = 200
const BLOCK_CHARS = 32_768
const PRINTING: InspectOptions = { depth: 6, maxArrayLength: 500, maxStringLength: 50_000, breakLength: 120 }

const { stringify } = JSON
const pause = new Int32Array(new SharedArrayBuffer(4))

function writeAll(fd: number, data: string | Uint8Array): void {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(fd, bytes, written)
    } catch (error) {
      // A child that shares the pipe can make it non-blocking. Any other failure means that the host is gone.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return
      Atomics.wait(pause, 0, 0, 1)
    }
  }
}

let gathered = ''
let writes = 0

function flush(): void {
  const text = gathered
  gathered = ''
  if (text) writeAll(STDOUT, text)
}

function endBurst(): void {
  flush()
  writes = 0
}

function print(chunk: string | Uint8Array): void {
  if (++writes === DIRECT_WRITES) setImmediate(endBurst)
  if (typeof chunk === 'string') gathered += chunk
  if (writes < DIRECT_WRITES || gathered.length > BLOCK_CHARS || typeof chunk !== 'string') flush()
  if (typeof chunk !== 'string') writeAll(STDOUT, chunk)
}

export function send(message: KernelMessage): void {
  endBurst()
  writeAll(MESSAGES, `${stringify(message)}\n`)
}

/** Replaces `process.stdout` and `process.stderr`, and points the console at them. */
export function captureOutput(): void {
  for (const [name, fd] of [['stdout', 1] as const, ['stderr', 2] as const]) {
    // `write` is replaced whole: an interrupt in the middle of a stream's own would leave it waiting for ever.
    const write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      const [encoding] = rest
      const isEncoded = typeof chunk === 'string' && typeof encoding === 'string' && !/^utf-?8$/i.test(encoding)
      print(isEncoded ? Buffer.from(chunk, encoding as BufferEncoding) : chunk)
      const callback = rest.at(-1)
      if (typeof callback === 'function') process.nextTick(callback)
      return true
    }
    const stream = Object.assign(new Writable({ autoDestroy: false }), { write, fd })
    Object.defineProperty(process, name, { value: stream, configurable: true, enumerable: true })
  }
  const { stdout, stderr } = process
  const own = new Console({ stdout, stderr, inspectOptions: PRINTING, ignoreErrors: false })
  for (const method of Object.keys(own)) Reflect.set(console, method, Reflect.get(own, method))
}

export function show(value: unknown): string {
  return typeof value === 'string' ? value : inspect(value, PRINTING)
}

export function showBriefly(value: unknown): string {
  return typeof value === 'string' ? value : inspect(value, { depth: 3, maxArrayLength: 30, breakLength: 120 })
}
