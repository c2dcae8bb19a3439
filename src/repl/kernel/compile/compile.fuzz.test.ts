// Seeded random programs must behave in the kernel, cut into cells, as they do in plain Node in one piece.
import { format } from 'node:util'
import { Script } from 'node:vm'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { FULL, runs, SEED } from '../../../../tests/support/fuzz.ts'
import { expectLinear } from '../../../../tests/support/growth.ts'
import { SAVING, setUpKernels, textOf } from '../../../../tests/support/kernel.ts'
import cases from '../cases.json' with { type: 'json' }
import { CellSyntaxError, compile } from './compile.ts'

const { start, restart } = setUpKernels()
const timeout = FULL ? 1_800_000 : 90_000
const AsyncFunction = (async () => {}).constructor as FunctionConstructor
/** Names that the kernel stores in a special way. */
const SPECIAL = ['crypto', 'URL', 'window', 'module', 'performance', 'Set', 'escape', 'tools', 'toString', '名']

/** Writes a program from a stream of random numbers. What stands between `«` and `»` is TypeScript only. */
function programFrom(numbers: number[], id: number): string[] {
  let at = 0
  const below = (n) => (numbers[at++ % numbers.length] + at) % n
  const pick = (list) => list[below(list.length)]
  const oneOf = (...makers) => pick(makers)()
  const special = [...SPECIAL]
  const [readable, writable, callable] = [[], [], []]
  let count = 0
  const fresh = () => (below(6) === 0 && special.pop()) || `v${id}_${count++}`
  const gap = () => pick([' ', ' ', '\n', ' /* c */ ', '\r\n  '])

  const value = (depth = 0, mayAwait = true) => {
    const inner = () => value(depth + 1, mayAwait)
    const leaf = () => (readable.length > 0 && below(3) ? pick(readable) : pick(['1', '2.5', '-3', "'s'", '0', 'null']))
    if (depth > 2) return leaf()
    const target = pick(writable.length > 0 ? writable : [undefined])
    const name = pick(readable.length > 0 ? readable : ['undefined'])
    return oneOf(
      leaf,
      () => `(${inner()} ${pick(['+', '-', '*', '??', '||', '&&', '===', '<='])}${gap()}${inner()})`,
      () => `(${inner()} ? ${inner()} : ${inner()})`,
      () => `\`\${${inner()}}\`.length`,
      () => `({ ${name} }).${name}`,
      () => `(typeof ${name})`,
      () => `(${inner()}« as any»)`,
      () =>
        `((${pick([name === 'undefined' ? 'p' : name, 'p'])}«: any») =>${gap()}${value(depth + 1, false)})(${inner()})`,
      () => (mayAwait ? `(await${gap()}${inner()})` : leaf()),
      () => (target ? `(${target} ${pick(['=', '-=', '||=', '??=', '*='])} ${inner()})` : leaf()),
      () => (target ? pick([`(${target}++)`, `(--${target})`]) : leaf()),
      () => (callable.length > 0 ? `${pick(callable)}(${inner()})` : leaf()),
    )
  }

  const declare = (kind, ...names) => {
    readable.push(...names)
    if (kind !== 'const') writable.push(...names)
  }

  const action = (depth = 0) => {
    const target = writable.length > 0 ? pick(writable) : undefined
    const body = () => (depth > 1 ? `log(${value()})` : action(depth + 1))
    const index = `i${id}_${count++}`
    const synchronous = value(1, false)
    return oneOf(
      () => `log(${value()})`,
      () => (target ? `${target} ${pick(['=', '-=', '*='])} ${synchronous}` : body()),
      () => (target ? `${target}++` : body()),
      () => (target ? `{ [${target}, ${pick(writable)} = 4] = [${synchronous}] }` : body()),
      () => (target ? `{ ({ ${target} = 7 } = { ${pick([target, 'other'])}: ${synchronous} }) }` : body()),
      () => (target ? `for (${target} of [1, 2]) ${body()}` : body()),
      () => `for (${pick(['let', 'var'])} ${index} = 0; ${index} < 3; ${index}++) ${body()}`,
      () =>
        `${index}: for (var ${index} of [1, 2, 3]) { ${body()}\n if (${index} > 1) ${pick(['break', 'continue'])} ${index}\n ${body()} }`,
      () => `for await (const ${index} of [1, Promise.resolve(2)]) ${body()}`,
      () => `{ let ${index} = 2; do { ${body()} } while (--${index}) }`,
      () => `if (${value()}) ${body()}\nelse ${body()}`,
      () =>
        `try { for (;;) { ${body()}\n throw ${synchronous} } } catch (${index}) { log(${index}) } finally { ${body()} }`,
      () => `switch (${value()}) { case 1: ${body()}\n default: ${body()} }`,
      () =>
        `{ const ${readable.length > 0 ? pick(readable) : 'p'} = 9; log(${synchronous}) }`.replace(
          /^(.*)$/s,
          'try $1 catch (e) { log(e.name) }',
        ),
    )
  }

  const declaration = () => {
    const [kind, a, b, x, y] = [pick(['const', 'let', 'var']), fresh(), fresh(), value(), value()]
    const exported = pick(['', '', '«export »'])
    const pure = value(1, false)
    const [text, ...names] = oneOf(
      () => [`${kind}${gap()}${a}«: any» = ${x},${gap()}${b} = ${y}`, a, b],
      () => [`${kind}{ ${a}, k: [${b} = ${y}] } = { ${a}: ${x}, k: [] }`, a, b],
      () => [`${kind}[${a}, ...{ length: ${b} }] = [${x}, ${y}]`, a, b],
      () => (kind === 'const' ? [`const ${a} = ${x}`, a] : [`${kind} ${a}, ${b} = ${y}`, a, b]),
      () => (callable.push(a), [`function ${a}«<T>»(p«?: T») { return [p, ${pure}][1] }\nlog(${a}.name)`]),
      () => (callable.push(a), [`const ${a} = (p) => ${pure}\nlog(${a}.name, ${a}.length)`]),
      () => [
        `class ${a} { static s = ${pure}; «private »f = ${pure}; #p = 1; get p() { return this.#p } }\nlog(${a}.s, new ${a}(), new ${a}().p)`,
      ],
    )
    declare(kind, ...names)
    return exported + text
  }

  const cell = () =>
    Array.from({ length: 2 + below(5) }, () => oneOf(declaration, action, action)).join(pick(['\n', ';', ';\n']))
  return [...Array.from({ length: 1 + below(3) }, cell), `log('end', ${readable.join()})`]
}

const typed = (code) => code.replace(/[«»]/g, '')
const plain = (code) => code.replace(/«.*?»/g, '')
const programs = async (numRuns) =>
  Array.from(
    await fc.sample(fc.noBias(fc.array(fc.nat(), { minLength: 300, maxLength: 300 })), { seed: SEED, numRuns }),
    programFrom,
  )

test('random programs print what plain Node prints, also across snapshots', { timeout }, async () => {
  const { run, kernel } = start()
  await run('const log = console.log')
  for (const [index, cells] of (await programs(runs(200, 5).numRuns)).entries()) {
    const expected = []
    await new AsyncFunction('log', `'use strict';${plain(cells.join(';\n'))}`)((...args) =>
      expected.push(format(...args)),
    )
    const printed = []
    // A `var` or function must start from nothing, as it does in Node.
    await run(`var ${SPECIAL.map((name) => `${name} = void 0`).join()}`)
    for (const code of cells) {
      printed.push(textOf(await run(`${typed(code)}\n;void 0`)))
      if (index % 8 === 0)
        printed.push(...(await kernel.restore((await kernel.snapshot(SAVING)).bytes)).lost.map(JSON.stringify))
    }
    await run(`for (const { name } of repl.bindings()) if (/^[vi]\\d/.test(name)) delete globalThis[name]`)
    expect({ cells, printed: printed.filter(Boolean).join('\n') }).toEqual({ cells, printed: expected.join('\n') })
  }
})

const environment = { isAliased: (name) => SPECIAL.includes(name), isVariable: () => true, captured: new Set() }

test(
  'damaged programs and random text are rejected, or compile to valid code with the same lines',
  { timeout },
  async () => {
    const sources = [...cases.flatMap(({ cells }) => cells), ...(await programs(60)).flat().map(typed)]
    const pieces =
      '( ) { } [ ] ; , \n ` " => = ... ? : . * / // /* < > await async var let const class function export import default enum namespace using this yield return of #p static'.split(
        ' ',
      )
    const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom('', ...pieces, ...pieces.map((piece) => ` ${piece} `)))
    const soup = fc.array(fc.constantFrom(...pieces, 'a', 'b', '1')).map((tokens) => tokens.join(' '))
    let compiled = 0
    const property = fc.property(
      fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...sources) }, soup, fc.string({ unit: 'grapheme' })),
      fc.array(fc.noBias(edit), { maxLength: 2 }),
      (source, edits) => {
        const code = edits.reduce(
          (text, [at, cut, piece]) =>
            text.slice(0, at % (text.length + 1)) + piece + text.slice((at % (text.length + 1)) + cut),
          source,
        )
        // Acorn may know letters that this Node does not, and then V8 is the one to refuse them.
        if (/\p{Unassigned}/u.test(code)) return true
        let output
        try {
          output = compile(code, 1, environment).code
        } catch (error) {
          return error instanceof CellSyntaxError
        }
        compiled++
        new Script(output)
        return output.split('\n').length === code.split('\n').length + 1
      },
    )
    await fc.assert(property, runs(3000, 15))
    expect(compiled).toBeGreaterThan(500)
  },
)

const each = (count, make, separator = '\n') => Array.from({ length: count }, (_, index) => make(index)).join(separator)

test.for([
  ['declarations', (n) => each(4 * n, (i) => `const a${i} = ${i}`)],
  ['functions on one line', (n) => each(n, (i) => `let a${i} = async () => await ${i}`, ';')],
  ['rows of data', (n) => `const rows = [${each(4 * n, (i) => `{ "id": ${i}, name: '名' }`, ',')}]`],
  ['unused imports', (n) => `import { ${each(n, (i) => `a${i}`, ',')} } from 'a'`],
  ['private fields', (n) => `class A { ${each(n, (i) => `#a${i} = this.#a${i}`)} }`],
  ['loops', (n) => each(n, () => 'for (var i = 0; i < 1; i++) sum += i')],
  ['enums', (n) => each(n, (i) => `enum A${i} { a }`)],
  ['blocks of a namespace', (n) => each(n, (i) => `namespace A { export const a${i} = 1 }`)],
  ['spaces before a namespace', (n) => `1;${' '.repeat(50 * n)}2; namespace A { export const a = 1 }`],
  ['keys of a last object', (n) => `{ ${each(4 * n, (i) => `a${i}: ${i}`, ',')} }`],
])('compiling many %s takes time in proportion', { timeout }, ([, make]) => {
  expectLinear(FULL ? 2000 : 100, (n) => expect(new Script(compile(make(n), 1, environment).code)).toBeDefined())
})

const slowly = { limits: { timeMs: 300_000, outputChars: 1000 } }
const nest = (depth, open, close) => `${open.repeat(depth)}1${close.repeat(depth)}`

test('deep nesting compiles or is refused in words, and the kernel goes on', { timeout }, async () => {
  const { run, text } = start({}, { heapMb: 256 })
  await run('const f = (a) => a')
  const forms = [
    '(|)',
    '[|]',
    'f({ a: |})',
    '() => |',
    'f(async (a) => { return |})',
    '`${|}`',
    '1 + |',
    'f ? 1 : |',
    '|["valueOf"]()',
  ]
  for (const [open, close] of forms.map((form) => form.split('|'))) {
    expect(await text(`void (${nest(100, open, close)})`)).toBe('')
    for (const depth of FULL ? [500, 1000, 2000, 4000, 50_000] : [5000]) {
      expect(await text(`void (${nest(depth, open, close)})`)).toMatch(/^$|^Error: SyntaxError: The code is nested too/)
    }
  }
})

test.runIf(FULL)('what the parser would never finish is refused', { timeout }, async () => {
  const { text } = start()
  for (const code of [nest(40, '(a = ', ') => 1'), nest(40, '<T>(', ')'), nest(40, 'f<T>(', ' 1)')]) {
    expect(await text(code, slowly)).toMatch(/takes too long to compile[^]*Nothing ran/)
  }
})

test.runIf(FULL)('the largest cells run within the default heap, and their names come back', { timeout }, async () => {
  const repl = start({}, { heapMb: 1024 })
  expect(await repl.text(`[${'1,'.repeat(999_000)}].length`, slowly)).toBe('999000')
  expect(await repl.text(`let ${each(110_000, (i) => `a${i}=${i}`, ',')}`, slowly)).toBe('')
  expect(await repl.text(' '.repeat(2_000_001))).toContain('the limit is 2000000')
  expect(await (await restart(repl)).text('a109999')).toBe('109999')
})
