import { assert } from 'chai'
import { lacks, type Adapter } from '../../src/dsh/common/adapter.ts'
import type { Cordis } from '../../src/dsh/common/cordis.ts'

type Generation = Record<string, Adapter<unknown>>

/** Every adapter of one generation can be chosen, and none of the other. */
export function assertOneGeneration(dsh: Cordis, v01: Generation, v02: Generation) {
  const usable = (adapters: Generation) =>
    Object.keys(adapters).filter((port) => lacks(dsh, adapters[port]).length === 0)
  const [own, other] = lacks(dsh, v01.chats).length === 0 ? [v01, v02] : [v02, v01]
  assert.deepEqual([usable(own), usable(other)], [Object.keys(own), []])
}
