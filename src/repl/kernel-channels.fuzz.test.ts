// A cell can write to the kernel's pipes. That may cost its kernel, and never holds up or ends the host.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { FULL, runs } from '../../tests/support/fuzz.ts'
import { expectLinear } from '../../tests/support/growth.ts'
import { setUpKernels, textOf } from '../../tests/support/kernel.ts'
import { MESSAGES, splitLines } from './kernel-channels.ts'

const { start } = setUpKernels()
const timeout = FULL ? 900_000 : 60_000

test('lines arrive whole wherever the pipe cuts them', { timeout }, async () => {
  const line = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !text.includes('\n'))
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const received = []
    const onChunk = splitLines((each) => received.push(each))
    const bytes = Buffer.from(lines.map((each) => `\n${each}\n`).join(''))
    for (let at = 0; at < bytes.length; at += size) onChunk(bytes.subarray(at, at + size))
    expect(received).toEqual(lines)
  })
  await fc.assert(property, runs(100, 20))
})

test('a line that never ends is refused at the limit', () => {
  const chunk = Buffer.alloc(1000, 'x')
  expectLinear(5000, (count) => {
    const onChunk = splitLines(expect.unreachable, count * chunk.length)
    for (let sent = 0; sent < count; sent++) onChunk(chunk)
    expect(() => onChunk(chunk)).toThrow('too long')
  })
})

test('a cell that writes anything to the channel still gets a result', { timeout }, async () => {
  const any = fc.oneof(fc.nat(3), fc.constantFrom('mark', '__proto__', []), fc.jsonValue({ maxDepth: 1 }))
  const type = fc.constantFrom('ready', 'call', 'done', 'snapshot', 'restored', 'variables', 'yielded', 'failed')
  const fields = ['call', 'name', 'args', 'value', 'error', 'closing', 'size', 'message']
  const message = fc.record(
    { type, id: fc.nat(2), notes: fc.constant([]), ...Object.fromEntries(fields.map((name) => [name, any])) },
    { requiredKeys: ['type', 'id', 'notes'] },
  )
  const line = fc.oneof({ weight: 4, arbitrary: message.map((each) => JSON.stringify(each)) }, fc.json(), fc.string())
  const property = fc.asyncProperty(line, async (text) => {
    const { run, kernel } = start()
    const code = `void require('fs').writeSync(${MESSAGES}, ${JSON.stringify(`${text}\n`)})`
    const result = await run(code, { tools: [{ name: 'mark' }] })
    await kernel.dispose()
    expect(result.error?.kind).not.toBe('timeout')
    expect(textOf(result)).toMatch(result.died ? /The REPL's process (?:broke the protocol|failed)/ : /^/)
  })
  await fc.assert(property, runs(4, 15))
})
