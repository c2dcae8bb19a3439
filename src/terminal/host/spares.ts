/**
 * Buffers that are used again. V8 lets tens of megabytes of dead ones pile up before it collects, so a flood that
 * allocated for every frame and every save would grow the host by that much.
 */

/** By size, a power of two. Held weakly, so that an idle host keeps none. */
let shelves: WeakRef<Map<number, ArrayBufferLike[]>> | undefined

function shelf(size: number): ArrayBufferLike[] {
  let all = shelves?.deref()
  if (!all) shelves = new WeakRef((all = new Map()))
  const spares = all.get(size) ?? []
  all.set(size, spares)
  return spares
}

/** Its content is whatever was left in it. */
export function borrow(length: number): Buffer {
  const size = 2 ** Math.ceil(Math.log2(Math.max(length, 1024)))
  return Buffer.from(shelf(size).pop() ?? Buffer.allocUnsafeSlow(size).buffer, 0, length)
}

/** `bytes` is all or part of what `borrow` gave, and nothing may read it afterwards. */
export function giveBack({ buffer }: Buffer): void {
  shelf(buffer.byteLength).push(buffer)
}

/** The parts, joined in a borrowed buffer. */
export function copyOf(...parts: Buffer[]): Buffer {
  const bytes = borrow(parts.reduce((sum, { length }) => sum + length, 0))
  parts.reduce((at, part) => at + part.copy(bytes, at), 0)
  return bytes
}
