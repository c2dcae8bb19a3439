// Model-written cases of ordinary JavaScript and TypeScript. `match` is a pattern for a successful result, `error` one
// for a failed result, and `null` leaves a cell unchecked.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { setUpKernels } from '../../../tests/support/kernel.ts'
import cases from './cases.json' with { type: 'json' }

const { start } = setUpKernels()
const tools = [{ name: 'read' }]

test.for(cases)('$name', async ({ cells, files, expect: expected }) => {
  const { text, cwd } = start(files)
  const callTool = async (_, { file_path }) => ({
    lines: (await readFile(join(cwd, file_path), 'utf8')).split('\n').map((line) => ({ text: line })),
  })
  for (const [index, code] of cells.entries()) {
    const result = await text(code, { tools, callTool })
    const { match, error } = expected[index] ?? {}
    if (!match && !error) continue
    expect(result).toMatch(new RegExp(match ?? error))
    expect(result).toMatch(error ? /^Error: / : /^(?!Error: )/)
  }
})
