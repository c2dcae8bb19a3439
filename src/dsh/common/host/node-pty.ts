/** The node-pty object behind one of DSH's terminals. It is private, and the only way to pause or, on 0.1, resize. */
import { readSync } from 'node:fs'
import type { Socket } from 'node:net'

export interface NodePty {
  write(bytes: Uint8Array): void
  resize(cols: number, rows: number): void
  pause(): void
  resume(): void
  kill(signal: string): void
}

interface UnixInternals {
  fd?: number
  _socket?: Socket & { _handle?: { useUserBuffer?(buffer: Buffer): void } }
  _writeStream?: { dispose?(): void }
  /** The program has exited, and node-pty waits for the stream to close. */
  _boundClose?: boolean
  /** The stream has closed, so node-pty reports an exit at once. */
  _emittedClose?: boolean
  onExit?(listener: () => void): unknown
}

/** More than a kernel holds for a PTY. A job that outlives its shell could otherwise keep the last read going. */
const MAX_LAST_READS = 256
const READ_BYTES = 16 * 1024

export function nodePtyOf(handle: object): NodePty | undefined {
  const { terminal } = handle as { terminal?: Partial<NodePty> }
  const members = ['write', 'resize', 'pause', 'resume', 'kill'] as const
  return members.every((name) => typeof terminal?.[name] === 'function') ? (terminal as NodePty) : undefined
}

/**
 * On DSH's way, each read is a new buffer, a string and another buffer, and a flood leaves tens of megabytes of them
 * to collect. This switches the socket to what Node's `onread` option sets up: every read goes into one buffer and
 * straight to `output`. Gives false, having changed nothing, where that cannot be done.
 */
export function readInPlace(terminal: NodePty, output: (bytes: Uint8Array) => void): boolean {
  const { fd, _socket: socket } = terminal as UnixInternals
  if (process.platform === 'win32' || fd === undefined || socket?.bytesRead !== 0) return false
  const symbols = Object.getOwnPropertySymbols(socket)
  const [target, callback] = ['kBuffer', 'kBufferCb'].map((name) => symbols.find((key) => key.description === name))
  if (!target || !callback || !socket._handle?.useUserBuffer) return false
  const buffer = Buffer.allocUnsafeSlow(READ_BYTES)
  const onRead = (length: number): boolean => {
    output(buffer.subarray(0, length))
    return !socket.isPaused()
  }
  Object.assign(socket, { [target]: buffer, [callback]: onRead })
  socket._handle.useUserBuffer(buffer)
  return true
}

/**
 * A program's last output is lost in two ways: libuv takes a hang-up after a short read for the end of the stream,
 * and node-pty destroys a paused stream 200 ms after the exit. Both go through the stream, so it reads the rest first.
 * The rest goes to `output` if that reads in place, and otherwise into the stream.
 */
export function keepLastOutput(
  terminal: NodePty,
  output: ((bytes: Uint8Array) => void) | undefined,
  closing: () => void,
): void {
  const { fd, _socket: socket, _writeStream: input } = terminal as UnixInternals
  if (process.platform === 'win32' || fd === undefined || !socket) return
  const push = socket.push.bind(socket)
  const destroy = socket.destroy.bind(socket)
  const deliver = output ?? push
  let drained = false
  const drain = (): void => {
    if (drained) return
    drained = true
    try {
      for (let reads = 0; reads < MAX_LAST_READS; reads++) {
        const bytes = Buffer.allocUnsafe(4096)
        const length = readSync(fd, bytes)
        if (length === 0) break
        deliver(bytes.subarray(0, length))
      }
    } catch {
      // EIO or EAGAIN: there is no more.
    }
  }
  socket.push = (chunk, encoding) => {
    if (chunk === null) drain()
    return push(chunk, encoding)
  }
  const close = (error?: Error): Socket => {
    // The descriptor is about to be free for any file to take, so the rest of a paste must not be written to it.
    input?.dispose?.()
    closing()
    return destroy(error)
  }
  let isWaiting = false
  socket.destroy = (error) => {
    drain()
    while (socket.read() !== null);
    isWaiting ||= deferUntilExit(terminal as UnixInternals, () => close())
    return isWaiting ? socket : close(error)
  }
}

/**
 * The stream ends once a program has closed its side, as GNU's tools do just before they exit. Closing ours then would
 * end the program by SIGHUP. Gives false if it has exited already.
 */
function deferUntilExit(terminal: UnixInternals, close: () => void): boolean {
  if (terminal._boundClose !== false || terminal._emittedClose !== false || !terminal.onExit) return false
  terminal._emittedClose = true
  terminal.onExit(close)
  return true
}
