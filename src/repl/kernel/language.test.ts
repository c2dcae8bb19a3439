import { expect, test } from 'vitest'
import { writeFiles } from '../../../dev/driver/folders.ts'
import { setUpKernels } from '../../../tests/support/kernel.ts'

const { start } = setUpKernels()

const matcherOf = (expected) => (expected instanceof RegExp ? expect.stringMatching(expected) : expected)

/** A test that runs each cell in turn. A string is its whole result, and a pattern a part of it. */
function session(name, steps, files = {}) {
  test(`${name}`, async () => {
    const repl = start(files)
    for (const [code, expected = /^(?!Error)/] of steps) {
      const result = typeof code === 'function' ? (code(repl), '') : await repl.text(code)
      expect.soft({ code, result }).toEqual({ code, result: matcherOf(expected) })
    }
  })
}
const edit = (files) => [({ cwd }) => writeFiles(cwd, files)]

session('names are redeclared and assigned across cells', [
  ['let x = missing', /missing is not defined/],
  ['let x = 5; x', '5'],
  ['const x = x + 1; x', '6'],
  ['x = 7', ''],
  ['const y = 1; y = 2', /Assignment to constant/],
  ['let x; typeof x', 'undefined'],
  ['function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }'],
  ['let calls = 0; const slow = fib; fib = (n) => (calls++, slow(n)); fib(3); calls', '5'],
  [`const digest = () => crypto.createHash('md5').digest('hex').length; const size = () => window`],
  [
    `import crypto from 'crypto'; const window = 3; [digest(), size(), 'window' in globalThis, 'subtle' in globalThis.crypto]`,
    '[ 32, 3, false, true ]',
  ],
  ['crypto = 1', /read-only/],
  ['globalThis.fetch = async () => "mock"; await fetch()', 'mock'],
  ['delete globalThis.y; repl.bindings().some(({ name }) => name === "y")', 'false'],
  ['throw 1; var URL', /Not initialised: URL\.$/],
  ['typeof URL', 'function'],
  ['let Blob; Blob = () => {}; for (var async of [Blob.name]); async', 'Blob'],
  ['document.title', /^Error: ReferenceError: document is not defined\n/],
])

session('the last expression shows only when nothing else does', [
  ['new Map([[1, new Set([undefined, NaN, 2n])]])', 'Map(1) { 1 => Set(3) { undefined, NaN, 2n } }'],
  ['class P { me = this }; new P()', '<ref *1> P { me: [Circular *1] }'],
  ['console.log("a"); 2', 'a'],
  ['let n = 1; n++', ''],
  ['"x".repeat(1e5)', /^x{1000}\n\[… 98,000 characters left out …\]\nx{1000}$/],
  ['async function main() { await new Promise((done) => setTimeout(done, 5)); console.log("done") }\nmain()', 'done'],
  ['const never = new Promise(() => {}); never', /^Promise \{\s*<pending>/],
  ['export default 6 * 7', '42'],
  ['console.table([{ a: 1 }]); console.error("%d%%", 5)', /│ a │[^]*5%$/],
  ['return null', 'null'],
])

session('braces that end a cell are an object, unless they can only be meant as a block', [
  ['{a: 1, b: 2}', '{ a: 1, b: 2 }'],
  ['const a = 1, b: number = 2\n{ a, b } // both', '{ a: 1, b: 2 }'],
  ['{ a };', '{ a: 1 }'],
  ['if (a) {}\n{ "n": `${a}}` as string, ...{ b }, [a]: /}/ }', "{ '1': /}/, n: '1}', b: 2 }"],
  ['{ outer: { inner: await a } }', '{ outer: { inner: 1 } }'],
  ['{ if (a) { console.log("block") } }', 'block'],
  ['{ done: for (;;) break done; b }', '2'],
  ['if (!a)\n{ a: 1, b: 2 }', /SyntaxError/],
  ['const f = () =>\n{ a: 1, b: 2 }', /SyntaxError/],
  ['return\n{ a: 1, b: 2 }', /SyntaxError/],
  ['\n{ a: 1,\n  b: missing }', /missing is not defined\nAt cell 11, line 3/],
])

session('a flood keeps its head and tail, the value and the state', [
  [
    'const kept = 1; for (let i = 0; i < 1e5; i++) console.log("行", i)\nreturn "end"',
    /^行 0\n[^]{15000,21000}left out[^]{15000,21000}行 99999\nend$/,
  ],
  ['return "a" + "x".repeat(3e7) + "z"', /^ax{19999}\n\[… 29,960,002 characters left out …\]\nx{19999}z$/],
  ['throw new Error("x".repeat(1e6))', /^Error: Error: x{1,20000}\n.*left out.*\nx{1,20000}\nAt cell 3/],
  ['kept', '1'],
])

session('namespaces and enums work as in TypeScript', [
  [
    `namespace Geo {
        export const unit = 2
        export let count = 0
        const hidden = 3
        export interface Point { x: number }
        export function area(r: number) { count++; return r * unit * hidden }
        export enum Kind { A, B }
        export namespace Deep.Er { export class C {} }
      }
      namespace Geo { export const twice = unit * 2 }
      declare namespace Ambient { const x: number }
      namespace Types { export type T = 1 }
      function make() {}
      export namespace make { export const version = 1 }
      const text = \`
      namespace Fake { }\`, other = 'a; module B {'`,
  ],
  [
    '[Geo.area(1), Geo.count, Geo.twice, Geo.Kind[1], Geo.Deep.Er.C.name, Geo.hidden, typeof Types, make.version, text.trim(), other].join()',
    '6,1,4,B,C,,undefined,1,namespace Fake { },a; module B {',
  ],
  ['namespace Geo { export const fresh = 1 }\nreturn Geo', '{ fresh: 1 }'],
  ['const enum E { A = 1, B = A << 1 }; enum E { C = "c" }'],
  ['export enum E { Z }\nreturn E', "{ '0': 'Z', Z: 0 }"],
  ['import os = require("os"); <string>typeof os.cpus', 'function'],
])

session(
  'errors name the cell and the true line, and no frame of the kernel',
  [
    [`import {\r\n  join,\r\n} from 'path'\r\ninterface I {\r\n}\r\nfunction fail(): void {\r\n  JSON.parse('{')\r\n}`],
    [
      '\nfail()',
      /\nAt cell 1, line 7:\n.*\n> 7 \|   JSON.parse\('\{'\)\n.*\n {2}at fail \(cell 1:7\)\n {2}at cell 2:2$/,
    ],
    [`\nimport './absent.js'`, /Cannot find module[^]*At cell 3, line 2:\n.*absent.js'$/],
    [
      `import { boom } from './boom.ts'; boom()`,
      /At cell 4, line 1:\n.*\n {2}at boom \(.*boom\.ts:3:\d+\)\n {2}at cell 4:1\n/,
    ],
    [`throw { code: 7 }`, 'Error: Uncaught { code: 7 }'],
    [`throw new Error('outer', { cause: new TypeError('inner') })`, /outer\nCaused by TypeError: inner/],
    [`require('fs').readFileSync('absent')`, /ENOENT[^]*At cell 7, line 1:\n.*$/],
    ['const a: number = 1\nconst b = {,}', /SyntaxError[^]*line 2:[^]*Nothing ran/],
    ['('.repeat(20000) + ')'.repeat(20000), /nested too deeply/],
    ['\nawait require("fs/promises").readFile("absent")', /At cell 10, line 2/],
    [`import './broken.ts'`, /broken\.ts.*\(2:\d+\)/],
    ['try { fail() } catch (error) { console.log(error) }', /\n {4}at fail \(cell-1:7\)\n {4}at cell-12:1$/],
    [`require('child_process').execSync('exit 3')`, /Command failed: exit 3 \{ status: 3 \}/],
    ['(await 1).nope()', /TypeError: await\(\.\.\.\)\.nope is not/],
    ['typeof join', 'function'],
  ],
  {
    'boom.ts': 'enum E { A }\nexport function boom(): never {\n  throw new Error("boom")\n}',
    'broken.ts': '\nconst = 1',
  },
)

test('a cell that lacks one closing token gets an edit that matches once', async () => {
  const { run } = start()
  const code =
    'let n = 0\n' + 'for (const i of [1, 2]) { n += i; n += i; n += i; n += i }\n'.repeat(3).slice(0, -2) + '\n'
  const { error } = await run(code)
  expect(error.kind).toBe('syntax')
  expect(code.split(error.repair.old_string)).toHaveLength(2)
  expect((await run(`${code.replace(error.repair.old_string, error.repair.new_string)}; n`)).value).toBe('36')
})

session(
  'an edited project file gives its new code, and an unchanged one keeps its state',
  [
    [
      `import { value } from './a.js'; import { state } from './state.mjs'; state.n++; [value, require('./c.cjs').value]`,
      '[ 1, 1 ]',
    ],
    edit({ 'b.ts': 'export const value: number = 22', 'd.cjs': 'exports.value = 22' }),
    [
      `import { value } from './a.js'; import { state } from './state.mjs'; [value, require('./c.cjs').value, state.n]`,
      '[ 22, 22, 1 ]',
    ],
    [`(await import('./c.cjs')).default.value`, '22'],
    edit({ 'd.cjs': 'exports.value = 333' }),
    [`(await import('./c.cjs')).default.value`, '333'],
    [`require('./e.cjs').seen`, '333'],
    edit({ 'd.cjs': 'exports.value = 4444' }),
    [`require('./e.cjs').seen`, '4444'],
    [`import { late } from './uses.mjs'`, /Cannot find package 'late'/],
    [`require('late')`, /Cannot find module 'late'/],
    edit({
      'node_modules/late/package.json': '{"exports":"./main.js"}',
      'node_modules/late/main.js': 'exports.late = 4',
    }),
    [`import { late } from './uses.mjs'; late + require('late').late`, '8'],
    [`require('./typed.ts').value`, '1'],
    edit({ 'typed.ts': 'export const value: number = 22' }),
    [`require('./typed.ts').value`, '22'],
  ],
  {
    'a.ts': `export { value } from './b'`,
    'b.ts': 'export const value: number = 1',
    'c.cjs': `module.exports = require('./d.cjs')`,
    'd.cjs': 'exports.value = 1',
    'e.cjs': `exports.seen = require('./d.cjs').value`,
    'state.mjs': 'export const state = { n: 0 }',
    'uses.mjs': `export { late } from 'late'`,
    'typed.ts': 'export const value: number = 1',
  },
)

session(
  "imports and paths resolve from the chat's folder in every cell",
  [
    [`process.chdir('src')`],
    [
      `[require('fs').existsSync('tsconfig.json'), import.meta.dirname === process.cwd(), __dirname === process.cwd()]`,
      '[ true, true, true ]',
    ],
    [`import { Color } from '@/color'; import type { T } from './types'; Color.Red`, '0'],
    [`import { T } from './types'; const t: T = 1; t`, '1'],
    [`import { name } from './data.json'; import { x } from './src'; name + x`, '名1'],
    [`import.meta.resolve('./src/color.ts').endsWith('/src/color.ts')`, 'true'],
    [`require('./legacy.cts').n + require('./src/color').Color.Red`, '1'],
    [`import { nope } from 'node:path'`, /no export named 'nope', so it was taken for a type/],
    [`if (require.main === module) console.log('main')`, 'main'],
  ],
  {
    'tsconfig.json': '{ // comment\n"compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    'src/color.ts': `\ufeffimport { T } from '../types'\r\nexport enum Color { Red }\r\nexport const t: T = 1`,
    'src/index.ts': 'export const x = 1',
    'types.d.ts': 'export type T = number',
    'data.json': '\ufeff{"name":"名"}',
    'legacy.cts': 'export const n: number = 1',
  },
)

test('a last call is awaited and shown also inside if, try or a block', async () => {
  const { text } = start()
  await text(`async function main() { await new Promise((resolve) => setTimeout(resolve, 50)); return 'done' }`)
  expect(await text('if (require.main === module) main()')).toBe('done')
  expect(await text('{ const local = 1; main() }')).toBe('done')
  expect(await text(`try { JSON.parse('{') } catch { 'bad' }`)).toBe('bad')
})

test('hiding a global that is in use is pointed out once', async () => {
  const { text } = start()
  expect(await text('const tools = repl.tools()')).toContain('globalThis.tools is the original')
  expect(await text('const tools = [], URL = 1')).toBe('')
  await text('const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))')
  expect(await text(`import { setTimeout } from 'node:timers/promises'`)).toContain('Declaring setTimeout hides')
})
