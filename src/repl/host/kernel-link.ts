// One kernel process and its pipes. Nothing that it sends is trusted: a message that is malformed or too long kills it.
import { spawn, type ChildProcess } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import type { Duplex } from 'node:stream'
import { messageOf } from '../../platform/failure.ts'
import { BULK, CONTROL, MAX_MESSAGE_CHARS, MESSAGES, REQUESTS, splitLines, TAG_VARIABLE } from '../kernel-channels.ts'
import { kill, killTrees } from '../kernel-children.ts'
import { kernelMessage, type Control, type KernelMessage, type Request } from '../kernel-protocol.ts'
import type { KernelOptions } from './kernel-types.ts'

export interface LinkListener {
  message(message: KernelMessage): void
  printed(text: string): void
  /** An interrupt has been carried out. */
  interrupted(): void
}

/** Without these, ending a busy callback is fatal. Node 24 has the second one on by default, and no such flag. */
const INTERRUPT_FLAGS = ['--no-force-async-hooks-checks'].concat(
  process.versions.node.startsWith('22.') ? '--experimental-async-context-frame' : [],
)
const STDERR_KEPT_CHARS = 8000

export class KernelLink {
  readonly exited: Promise<string>
  private readonly child: ChildProcess
  private readonly id = randomUUID()
  private reason: string | undefined
  private stderr = ''
  private bulk: { bytes: Buffer; filled: number; resolve: (bytes: Buffer) => void } | undefined

  constructor({ entry, cwd, env, heapMb, confine }: KernelOptions, listener: LinkListener) {
    const node = [
      process.execPath,
      `--max-old-space-size=${heapMb}`,
      ...INTERRUPT_FLAGS,
      '--disable-warning=ExperimentalWarning',
      entry,
    ]
    const [command = '', ...args] = confine?.(node) ?? node
    this.child = spawn(command, args, {
      cwd,
      env: { ...env, [TAG_VARIABLE]: `${this.id}:0`, ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }) },
      // With no standard input, a child that reads it ends at once.
      stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe', 'pipe', 'pipe'],
      detached: true,
      windowsHide: true,
    })
    this.exited = new Promise((resolve) => {
      const end = (cause: () => string): void => {
        this.killAll()
        // What it printed last may still be in the pipes.
        setImmediate(() => {
          for (const pipe of this.child.stdio ?? []) pipe?.destroy()
          resolve((this.reason ??= cause()))
        })
      }
      this.child.once('error', (error) => end(() => `could not start in ${cwd} (${error.message})`))
      this.child.once('exit', (code, signal) => end(() => this.describeExit(code, signal, heapMb)))
    })
    if (this.child.pid !== undefined) this.listen(listener)
  }

  get pid(): number | undefined {
    return this.child.pid
  }

  get alive(): boolean {
    const { pid, exitCode, signalCode } = this.child
    return pid !== undefined && exitCode === null && signalCode === null && this.reason === undefined
  }

  send(request: Request, bytes?: Uint8Array): void {
    if (request.type === 'run') this.stderr = ''
    // The first line break ends any line that an interrupt left half read.
    this.pipe(REQUESTS)?.write(`\n${JSON.stringify(request)}\n`)
    if (bytes) this.pipe(BULK)?.write(bytes)
  }

  control(message: Control): void {
    this.pipe(CONTROL)?.write(`${JSON.stringify(message)}\n`)
  }

  /** The next `size` bytes of the bulk channel, which is not read otherwise. */
  receive(size: number): Promise<Buffer> {
    return new Promise((resolve) => {
      this.bulk = { bytes: Buffer.allocUnsafeSlow(size), filled: 0, resolve }
      this.pipe(BULK)?.resume()
    })
  }

  kill(reason: string): void {
    if (!this.alive) return
    this.reason = reason
    this.killAll()
    this.child.kill('SIGKILL')
  }

  private killAll(): void {
    const { pid: leader, exitCode, signalCode } = this.child
    if (leader === undefined) return
    // Once the kernel has been reaped its id may be anyone's, though a group's is not reused while it has members.
    const isRunning = exitCode === null && signalCode === null
    killTrees(({ pid, tag }) => (isRunning && pid === leader) || tag?.startsWith(`${this.id}:`) === true)
    kill(-leader)
  }

  private pipe(fd: number): Duplex | undefined {
    return (this.child.stdio as unknown as (Duplex | undefined)[] | undefined)?.[fd]
  }

  private listen(listener: LinkListener): void {
    // A pipe fails only when the process is gone, which `exit` reports.
    for (const pipe of this.child.stdio) pipe?.on('error', () => {})
    const read = (fd: number, onChunk: (chunk: Buffer) => void): void => {
      this.pipe(fd)?.on('data', (chunk: Buffer) => {
        try {
          if (this.reason === undefined) onChunk(chunk)
        } catch (error) {
          this.kill(`broke the protocol (${messageOf(error).replace(/\s+/g, ' ').slice(0, 200)})`)
        }
      })
    }
    read(
      MESSAGES,
      splitLines((line) => listener.message(kernelMessage.parse(JSON.parse(line))), MAX_MESSAGE_CHARS),
    )
    read(CONTROL, () => listener.interrupted())
    read(BULK, (chunk) => {
      const { bulk } = this
      if (!bulk || bulk.filled + chunk.length > bulk.bytes.length) throw new Error('bytes that nobody asked for')
      bulk.filled += chunk.copy(bulk.bytes, bulk.filled)
      if (bulk.filled < bulk.bytes.length) return
      this.bulk = undefined
      this.pipe(BULK)?.pause()
      bulk.resolve(bulk.bytes)
    })
    this.pipe(BULK)?.pause()
    this.child.stdout?.setEncoding('utf8').on('data', (text: string) => listener.printed(text))
    this.child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      // V8's report of a full heap is pages of native frames, of no use to the model.
      const isReport = (this.stderr = (this.stderr + text).slice(-STDERR_KEPT_CHARS)).includes('<--- Last few GCs --->')
      if (!isReport) listener.printed(text)
    })
  }

  private describeExit(code: number | null, signal: string | null, heapMb: number): string {
    if (/heap out of memory|Last few GCs/.test(this.stderr)) return `ran out of memory (its heap limit is ${heapMb} MB)`
    return signal ? `was ended by ${signal}` : `exited with code ${code}`
  }
}
