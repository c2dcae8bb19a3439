import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { FULL, runs } from '../../../../tests/support/fuzz.ts'
import { parseArguments } from './cell-log.ts'
import { asCells } from './miscalls.ts'

const AsyncFunction = (async () => {}).constructor as FunctionConstructor
const timeout = FULL ? 900_000 : 30_000

/** One call in two deltas, with the name in the first, the second or neither. */
function chunksOf(name, text, namedIn) {
  const deltas = [text.slice(0, 3), text.slice(3)].map((argumentsDelta, part) => ({
    type: 'tool-call-delta',
    index: 0,
    id: 'c',
    name: part === namedIn ? name : undefined,
    argumentsDelta,
  }))
  const block = { type: 'tool-call', id: 'c', name, arguments: text }
  return [...deltas, { type: 'block-end', index: 0, block }, { type: 'finish' }]
}
const rewritten = (chunks) => Array.fromAsync(asCells(ReadableStream.from(chunks), () => true))

test('a call becomes a cell that makes the same call, or passes as it came', { timeout }, async () => {
  const text = fc.string({ unit: 'binary' })
  const key = fc.oneof(text, fc.constantFrom('__proto__', '\u2028', '`${a}`'))
  const object = fc.dictionary(key, fc.jsonValue()).map((each) => JSON.stringify(each))
  const property = fc.asyncProperty(key, fc.oneof(object, fc.json(), text), fc.nat(2), async (name, given, namedIn) => {
    const chunks = chunksOf(name, given, namedIn)
    const output = await rewritten(chunks)
    const input = parseArguments(given)
    const isObject = typeof input === 'object' && input !== null && !Array.isArray(input)
    const { code } = isObject ? JSON.parse(output[0].argumentsDelta) : {}
    const made = code && (await new AsyncFunction('tools', code)({ [name]: JSON.stringify }))
    expect(made ?? output).toEqual(isObject ? JSON.stringify(input) : chunks)
  })
  await fc.assert(property, runs(200))
})

test('arguments that are nested too deeply do not end the reply', async () => {
  const output = await rewritten(chunksOf('read', `${'{"a":'.repeat(1e5)}1${'}'.repeat(1e5)}`, 0))
  expect(output.slice(-2).map(({ type }) => type)).toEqual(['block-end', 'finish'])
})
