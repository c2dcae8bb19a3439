import { expect, it } from 'vitest'
import { asCells } from './miscalls.ts'

const delta = (index, name, argumentsDelta) => ({
  type: 'tool-call-delta',
  index,
  id: `c${index}`,
  name,
  argumentsDelta,
})
const end = (index, name, text) => ({
  type: 'block-end',
  index,
  block: { type: 'tool-call', id: `c${index}`, name, arguments: text },
})
const rewritten = (...chunks) =>
  Array.fromAsync(asCells(ReadableStream.from(chunks), (name) => ['read', 'my-tool'].includes(name)))

it('rewrites a native call that streams between the parts of another', async () => {
  const cell = JSON.stringify({ code: 'return await tools.read({"a":1})', description: 'Call read' })
  const other = [delta(1, 'run_code', '{'), delta(1, undefined, '}')]
  expect(
    await rewritten(
      delta(0, undefined, '{"a"'),
      other[0],
      delta(0, 'read', ':1}'),
      other[1],
      end(0, 'read', '{"a":1}'),
    ),
  ).toEqual([...other, delta(0, 'run_code', cell), end(0, 'run_code', cell)])
})

it('passes on any name and arguments exactly', async () => {
  const input = '{"__proto__":{"x":"`${1}`\\n"}}'
  const { code } = JSON.parse((await rewritten(end(0, 'my-tool', input)))[1].block.arguments)
  const run = new (async () => {}).constructor('tools', code)
  expect(await run({ 'my-tool': JSON.stringify })).toBe(input)
})

it('leaves unknown tools, broken arguments and unfinished calls to DSH', async () => {
  const chunks = [
    delta(0, 'nothing', '{}'),
    end(0, 'nothing', '{}'),
    delta(1, 'read', '{"a'),
    end(1, 'read', '{"a'),
    delta(2, 'read', '{'),
    { type: 'finish' },
  ]
  expect(await rewritten(...chunks)).toEqual(chunks)
})
