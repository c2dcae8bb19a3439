import { expect, test } from 'vitest'
import { unmark } from '../marks.ts'
import { missingClosing } from './closing.ts'
import { compile, parses } from './compile.ts'

const environment = { isAliased: (name) => name === 'URL', isVariable: () => true, captured: new Set() }

test("a function's text is what was written", () => {
  const source =
    'async (a) => { try { for await (const b of await a) await import(b) } catch { return class { #x = typeof URL } } }'
  expect(unmark(compile(`void (${source})`, 1, environment).code)).toContain(source)
})

test.for([
  ['console.log(1', 'console.log(1)'],
  ['console.log(1;\n', 'console.log(1);\n'],
  ['if (a) { b() // done', 'if (a) { b() // done\n}'],
  ['const a: number[] = [1, 2', 'const a: number[] = [1, 2]'],
  ['const a = `x', 'const a = `x`'],
  ["const a = 'x", "const a = 'x'"],
  ['f(() => { g(', undefined],
  ['const a = (1 + ;\nb()', undefined],
])('finds the one missing closing token of %j', ([source, repaired]) => {
  const fix = missingClosing(source)
  expect(parses(source)).toBe(false)
  expect(fix && source.slice(0, fix.at) + fix.text + source.slice(fix.at)).toBe(repaired)
})
