// The pipes between the host and a kernel, by file descriptor in the kernel. 1 and 2 carry what is printed.
import { StringDecoder } from 'node:string_decoder'

export const REQUESTS = 3
export const MESSAGES = 4
export const CONTROL = 5
/** Snapshots have a pipe of their own, so that 50 MB on their way never delay a cell's result. */
export const BULK = 6

/** Holds the kernel's id and the cell's number. Child processes inherit it, which is how they are found. */
export const TAG_VARIABLE = 'DEVDESK_KERNEL'

export const MAX_MESSAGE_CHARS = 64 * 2 ** 20

/** Returns the function that takes a pipe's chunks. It throws when a line grows past `maxChars`. */
export function splitLines(onLine: (line: string) => void, maxChars = Infinity): (chunk: Uint8Array) => void {
  const decoder = new StringDecoder()
  let partial = ''
  return (chunk) => {
    const lines = decoder.write(chunk).split('\n')
    lines[0] = partial + lines[0]
    if (lines[0].length > maxChars) throw new RangeError('a message is too long')
    partial = lines.pop() ?? ''
    for (const line of lines) if (line) onLine(line)
  }
}
