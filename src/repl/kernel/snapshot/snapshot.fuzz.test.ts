// A damaged snapshot is refused whole. One that is wrong behind a right checksum costs its values, and not the kernel.
import { crc32 } from 'node:zlib'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { FULL, runs } from '../../../../tests/support/fuzz.ts'
import { SAVING, setUpKernels } from '../../../../tests/support/kernel.ts'
import { PREFIX_BYTES } from './format.ts'

const { start } = setUpKernels()
const timeout = FULL ? 900_000 : 60_000

async function saved() {
  const repl = start({}, { heapMb: 128 })
  await repl.run(`class Box { #n = 1; get n() { return this.#n } }
    const shared = { text: '名\\ud800' }, key = Symbol('key'), box = new Box()
    const all = [1.5, 2n, [1, , 3], new Map([[shared, key]]), new Set([box]), new Date(0), /a/g, new Uint8Array(4), Math.max]`)
  const bytes = Buffer.from((await repl.kernel.snapshot(SAVING)).bytes)
  return { ...repl, bytes, bodyStart: PREFIX_BYTES + bytes.readUInt32LE(4) }
}

test('a changed byte or a cut is noticed', { timeout }, async () => {
  const { kernel, bytes } = await saved()
  const place = fc.oneof(fc.nat(PREFIX_BYTES), fc.nat(bytes.length - 1))
  const damaged = fc.oneof(
    fc.tuple(place, fc.integer({ min: 1, max: 255 })).map(([at, step]) => bytes.with(at, bytes[at] + step)),
    place.map((at) => bytes.subarray(0, at)),
    // The first segment starts with a byte that JSON takes for white space.
    fc.constant(bytes.with(4, bytes[4] + 1)),
  )
  await fc.assert(
    fc.asyncProperty(damaged, async (given) => {
      await expect(kernel.restore(given)).rejects.toThrow('The snapshot is damaged.')
    }),
    runs(100, 20),
  )
})

test('any bytes in the segments leave each name restored or lost', { timeout }, async () => {
  const { kernel, text, bytes, bodyStart } = await saved()
  const patch = fc.tuple(
    fc.noBias(fc.integer({ min: bodyStart, max: bytes.length - 1 })),
    fc.array(fc.oneof(fc.nat(20), fc.nat(255), fc.constant(255)), { minLength: 1, maxLength: 6 }),
  )
  const property = fc.asyncProperty(fc.array(patch, { minLength: 1, maxLength: 3 }), async (patches) => {
    const forged = Buffer.from(bytes)
    for (const [at, values] of patches) Buffer.from(values).copy(forged, at)
    forged.writeUInt32LE(crc32(forged.subarray(PREFIX_BYTES)))
    const { names, lost } = await kernel.restore(forged)
    expect(new Set([...names, ...lost.map(({ name }) => name)])).toEqual(
      new Set(['Box', 'shared', 'key', 'box', 'all']),
    )
  })
  await fc.assert(property, runs(200, 20))
  expect(await text('1 + 1')).toBe('2')
})
