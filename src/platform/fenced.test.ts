import * as fc from 'fast-check'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import { fenced } from './fenced.ts'

test('no output can close its code block', async () => {
  await fc.assert(
    fc.property(fc.array(fc.constantFrom('`', '```', '\n', '# a', '~~~')), (parts) => {
      const text = `a${parts.join('')}z`
      expect([...marked.lexer(fenced(text))]).toMatchObject([{ type: 'code', text }])
    }),
    { seed: 1 },
  )
})
