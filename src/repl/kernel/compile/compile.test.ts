// Seeded random programs must behave in the kernel, cut into cells, as they do in plain Node in one piece.
import { format } from 'node:util'
import { Script } from 'node:vm'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { setUpKernels, textOf } from '../../../../tests/support/kernel.ts'
import cases from '../cases.json' with { type: 'json' }
import { unmark } from '../marks.ts'
import { missingClosing } from './closing.ts'
import { CellSyntaxError, compile, parses } from './compile.ts'

const { start } = setUpKernels()
const SEED = Number(process.env.SEED ?? 1)
const RUNS = Number(process.env.RUNS ?? 1)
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

test('random programs print what plain Node prints', { timeout: 60_000 * RUNS }, async () => {
  const { run } = start()
  await run('const log = console.log')
  for (const cells of await programs(250 * RUNS)) {
    const expected = []
    await new AsyncFunction('log', `'use strict';${plain(cells.join(';\n'))}`)((...args) =>
      expected.push(format(...args)),
    )
    const printed = []
    // A `var` or function must start from nothing, as it does in Node.
    await run(`var ${SPECIAL.map((name) => `${name} = void 0`).join()}`)
    for (const code of cells) printed.push(textOf(await run(`${typed(code)}\n;void 0`)))
    expect({ cells, printed: printed.filter(Boolean).join('\n') }).toEqual({ cells, printed: expected.join('\n') })
  }
})

const environment = { isAliased: (name) => SPECIAL.includes(name), isVariable: () => true, captured: new Set() }

test(
  'damaged programs are rejected, or compile to valid code with the same lines',
  { timeout: 60_000 * RUNS },
  async () => {
    const sources = [...cases.flatMap(({ cells }) => cells), ...(await programs(60)).flat().map(typed)]
    const pieces =
      '( ) { } [ ] ; , \n ` " => = ... ? : . * / // /* < > await async var let const class function export import default enum namespace using this yield return of #p static'.split(
        ' ',
      )
    const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom('', ...pieces, ...pieces.map((piece) => ` ${piece} `)))
    let compiled = 0
    const property = fc.property(
      fc.constantFrom(...sources),
      fc.array(fc.noBias(edit), { maxLength: 2 }),
      (source, edits) => {
        const code = edits.reduce(
          (text, [at, cut, piece]) =>
            text.slice(0, at % (text.length + 1)) + piece + text.slice((at % (text.length + 1)) + cut),
          source,
        )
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
    await fc.assert(property, { seed: SEED, numRuns: 3000 * RUNS })
    expect(compiled).toBeGreaterThan(500)
  },
)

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
