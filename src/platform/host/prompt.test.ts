import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import * as z from 'zod'
import { createScope } from '../scope.ts'
import { createComposer } from './prompt.ts'

function setUp() {
  const port = {
    text: undefined,
    tools: [],
    section: (text) => (port.text = text),
    tool: (tool) => (port.tools.push(tool), () => {}),
  }
  const composer = createComposer(port, () => {})
  return {
    port,
    promptOf: (id) =>
      composer(
        id,
        createScope(() => {}),
      ),
  }
}

test('the text does not depend on the order in which features start, nor suffer from one that throws', async () => {
  await fc.assert(
    fc.property(fc.shuffledSubarray(['a', 'b', 'c', 'empty', 'broken'], { minLength: 5 }), (ids) => {
      const { port, promptOf } = setUp()
      for (const id of ids)
        promptOf(id).section(({ folder }) =>
          id === 'broken' ? JSON.parse('{') : id === 'empty' ? undefined : `${id} ${folder}`,
        )
      expect(port.text({ folder: '/x' })).toBe('a /x\n\nb /x\n\nc /x')
    }),
    { seed: 1 },
  )
})

test('a tool’s bounds are enforced but cost no bytes', async () => {
  const { port, promptOf } = setUp()
  promptOf('a').tool({
    name: 'say',
    description: '',
    input: z.object({ text: z.string().max(3), times: z.int().optional() }),
    run: async ({ text }) => text,
  })
  const [tool] = port.tools
  expect(tool.parameters).toEqual({
    type: 'object',
    properties: { text: { type: 'string' }, times: { type: 'integer' } },
    required: ['text'],
  })
  await expect(tool.run({ text: 'long' })).rejects.toThrow(/Invalid arguments for say[^]*text/)
})
