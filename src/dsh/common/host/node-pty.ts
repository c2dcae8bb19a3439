/** The node-pty object behind one of DSH's terminals. It is private, and the only way to pause or, on 0.1, resize. */
import { readSync } from 'node:fs'
import type { Readable } from 'node:stream'

export interface NodePty {
  write(bytes: Uint8Array): void
  resize(cols: number, rows: number): void
  pause(): void
  resume(): void
  kill(signal: string): void
}

interface UnixInternals {
  fd?: number
  _socket?: Readable
  _writeStream?: { dispose?(): void }
}

/** More than a kernel holds for a PTY. A job that outlives its shell could otherwise keep the last read going. */
const MAX_LAST_READS = 256

export function nodePtyOf(handle: object): NodePty | undefined {
  const { terminal } = handle as { terminal?: Partial<NodePty> }
  const members = ['write', 'resize', 'pause', 'resume', 'kill'] as const
  return members.every((name) => typeof terminal?.[name] === 'function') ? (terminal as NodePty) : undefined
}

/**
 * A program's last output is lost in two ways: libuv takes a hang-up after a short read for the end of the stream,
 * and node-pty destroys a paused stream 200 ms after the exit. Both go through the stream, so it reads the rest first.
 */
export function keepLastOutput(terminal: NodePty, closing: () => void): void {
  const { fd, _socket: socket, _writeStream: input } = terminal as UnixInternals
  if (process.platform === 'win32' || fd === undefined || !socket) return
  const push = socket.push.bind(socket)
  const destroy = socket.destroy.bind(socket)
  let drained = false
  const drain = (): void => {
    if (drained) return
    drained = true
    try {
      for (let reads = 0; reads < MAX_LAST_READS; reads++) {
        const bytes = Buffer.allocUnsafe(4096)
        const length = readSync(fd, bytes)
        if (length === 0) break
        push(bytes.subarray(0, length))
      }
    } catch {
      // EIO or EAGAIN: there is no more.
    }
  }
  socket.push = (chunk, encoding) => {
    if (chunk === null) drain()
    return push(chunk, encoding)
  }
  socket.destroy = (error) => {
    drain()
    while (socket.read() !== null);
    // The descriptor is about to be free for any file to take, so the rest of a paste must not be written to it.
    input?.dispose?.()
    closing()
    return destroy(error)
  }
}
