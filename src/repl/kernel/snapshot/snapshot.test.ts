import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { writeFiles } from '../../../../dev/driver/folders.ts'
import { ROOT } from '../../../../dev/paths.js'
import { SAVING, setUpKernels } from '../../../../tests/support/kernel.ts'
import { createStore } from '../../../platform/host/store.ts'
import { createSnapshots } from '../../host/snapshots.ts'

const { start, restart } = setUpKernels()
const reasons = ({ lost }) => Object.fromEntries(lost.map(({ name, reason }) => [name, reason]))
const dump = (names) =>
  `return require('util').inspect({ ${names} }, { depth: null, showHidden: true, maxArrayLength: null, maxStringLength: null })`

/** Runs `check` before and after two restarts, since a restored value must be saved as well as the original. */
async function expectSame(cells, check, files = {}) {
  let repl = start(files)
  for (const code of cells) expect((await repl.run(code)).error).toBeUndefined()
  const whole = { limits: { timeMs: 25_000, outputChars: 1e7 } }
  const before = await repl.text(check, whole)
  expect(before).not.toMatch(/^Error/)
  for (let round = 0; round < 2; round++) {
    repl = await restart(repl)
    expect(repl.restored.lost).toEqual([])
    expect(await repl.text(check, whole)).toBe(before)
  }
  return before
}

test('every kind of data comes back equal', async () => {
  const values = `
    undefined, null, -0, NaN, -Infinity, 2 ** 53, 0.1, -(2n ** 80n), '', '\\ud800 你好😀'.repeat(9000), Symbol.for('k'), Symbol.iterator, Symbol(),
    [1, , 3, , ], new Array(3), Object.assign(new Array(2000).fill(1), { extra: 1 }), 'ab'.match(/(?<x>b)/), Object.freeze([{}]), Object.seal({ a: 1 }),
    JSON.parse('{"__proto__":1}'), Object.create(null), Object.create({ inherited: 1 }), Object.defineProperty({}, 'h', { value: 1 }), { constructor: 1, then: 2 },
    new Map([[{}, new Set([NaN])]]), new Date(5), new Date(NaN), Object.assign(/a/giy, { lastIndex: 2 }), new URL('https://example.com/?a=1'),
    Object(1), Object('ab'), Object(1n), Buffer.alloc(3000, 1), Object.assign(Buffer.alloc(2000), { extra: 2 }), Object.assign(new Uint8Array(2000), { extra: 1 }), new Float64Array([1.5]), new DataView(new ArrayBuffer(2)),
    Object.assign(new TypeError('t', { cause: 1 }), { code: 'E' }), new AggregateError([new Error('e')], 'all'), new ToolCallError('read', 'no'),
    require('fs').statSync('a'), require('fs').readdirSync('.', { withFileTypes: true }), Math.max, Buffer.from, require('path').join`
  const shown = await expectSame([`const all = [${values}]`], dump('all'), { a: '' })
  expect(shown).toContain('extra: 1')
})

test('random data comes back equal', async () => {
  const flags = {
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withNullPrototype: true,
    withSparseArray: true,
    withTypedArray: true,
    withBoxedValues: true,
    withUnicodeString: true,
  }
  const values = Array.from(await fc.sample(fc.anything(flags), { seed: 5, numRuns: 400 }), (value) =>
    fc.stringify(value),
  )
  expect(await expectSame([`const all = [${values.join()}]`], dump('all'))).toContain('Map(')
})

test('shared references, cycles and long chains survive', async () => {
  const cell = `const shared = {}, key = Symbol('k'), a = { shared, [key]: 1 }, b = new Map([[shared, a]]); a.self = a
    const bytes = new Uint8Array(8), view = bytes.subarray(4)
    let chain = null; for (let i = 0; i < 200000; i++) chain = { next: chain }`
  const check = `{ let length = 0; for (let each = chain; each; each = each.next) length++
    view[0] = 7; return [b.get(shared) === a, a.self.shared === shared, a[key], bytes[4], length].join() }`
  expect(await expectSame([cell], check)).toBe('true,true,1,7,200000')
})

test('functions and classes come back, and nothing runs again', async () => {
  const cells = [
    `let runs = 0, rate = 2; const tick = () => ++runs, key = 'dynamic'
    function price(n: number) { return n * rate + crypto.randomUUID().length }
    price.note = 'kept'
    async function* numbers() { yield await 1 }
    function Old(x) { this.x = x }
    Old.prototype.double = function () { return this.x * 2 }
    const api = { get rate() { return rate }, [key]() { return tick.name }, async *[Symbol.asyncIterator]() {} }
    enum Level { Low, High }`,
    `class Shape { static made = tick(); static { tick() }; [(tick(), 'named')]() { return 'n' }; area() { return 1 } }
    class Box extends (tick(), Shape) { side = 3; area() { return super.area() * this.side } }
    class Failure extends Error { name = 'Failure' }
    class Stack extends Array { top() { return this.at(-1) } }
    class Emitter extends (require('events')) { ping() { return this.emit('ping') } }
    const Mixed = ((Base) => class extends Base { extra() { return 5 } })(Box)
    const box = new Box(), old = new Old(4), failure = new Failure('f'), stack = Stack.from([1, 2]), area = Box.prototype.area
    Shape.made = 100`,
  ]
  const check = `return JSON.stringify([runs, price(2), price.name, price.note, (await numbers().next()).value, old.double(), old instanceof Old,
    api.rate, api.dynamic(), Level[1], Shape.made, box.area(), box.named(), new Box().area(), box instanceof Shape, area === box.area,
    String(failure), failure instanceof Failure, stack.top(), new Mixed().extra(), new Emitter().ping(), String(Box), String(price)])`
  expect(JSON.parse(await expectSame(cells, check)).slice(0, 12)).toEqual([
    4,
    40,
    'price',
    'kept',
    1,
    8,
    true,
    2,
    'tick',
    'High',
    100,
    3,
  ])
})

test('private fields come back without running a constructor', async () => {
  const cell = `let runs = 0
    class Account {
      static #opened = 0
      #balance = ++runs; #history = []; shown = ++runs
      constructor({ start } = { start: ++runs }) { this.#balance = start; Account.#opened++ }
      #format() { return this.#balance + '/' + this.#history.length }
      add(n) { this.#balance += n; this.#history.push(this); return this }
      toString() { return this.#format() + '/' + Account.#opened }
    }
    class Savings extends Account { #rate; constructor(private label: string, { rate }) { super({ start: 5 }); this.#rate = rate }; get rate() { return this.#rate } }
    class Cache extends Map { #hits = 0; hit() { return this.#hits++ }; get hits() { return this.#hits } }
    const savings = new Savings('s', { rate: 2 }).add(3), cache = new Cache([[1, 2]]); cache.hit(); delete savings.shown`
  const check = `return [savings, savings.rate, Object.keys(savings), cache.get(1), cache.hits, runs, /static\\s*{/.test(Account)].join()`
  expect(await expectSame([cell], check)).toBe('8/1/1,2,label,2,1,2,false')
  const repl = start()
  await repl.run(cell)
  expect(await (await restart(repl)).text(`String(new Savings('t', { rate: 1 }).add(1))`)).toBe('6/1/2')
})

test('what cannot come back equal is named, and the rest is kept', async () => {
  const repl = start({ 'a.txt': 'alpha' })
  const made = await repl.run(`import fs from 'node:fs/promises'
    let touched = 0, n = 1
    const shared = { ok: true }, text = await fs.readFile('a.txt', 'utf8'), handle = await fs.open('a.txt')
    const counter = (() => { let n = 0; return () => n })(), twin = () => n
    const mixed = { shared, inner: [Promise.resolve()] }, after = { shared }
    const weak = new WeakMap(), iterator = [1].values(), generator = (function* () {})(), bound = twin.bind(null), timer = setTimeout(twin)
    const proxy = new Proxy({}, { ownKeys: () => (touched++, []), getPrototypeOf: () => (touched++, null) }), headers = new Headers()
    const watched = { get value() { return ++touched }, get [Symbol.toStringTag]() { return ++touched } }
    class Button { press = () => this }
    const button = new Button(), built = new Function('return 1'), format = new Intl.NumberFormat(), abort = new DOMException('x'), raw = JSON.rawJSON('1')
    const loops = []; for (let i = 0; i < 1; i++) loops.push(() => i)
    globalThis.viaGlobal = 5; Object.assign(globalThis, { assigned: 6 }); process.env.MODE = 'test'`)
  expect(made.error).toBeUndefined()
  const variables = await repl.kernel.variables(SAVING)
  const { restored, text } = await restart(repl)
  const lost =
    'handle counter mixed weak iterator generator bound timer proxy headers button built format abort raw loops'.split(
      ' ',
    )
  expect(Object.keys(reasons(restored)).sort()).toEqual([...lost, 'process.env.MODE'].sort())
  expect(reasons(restored)).toMatchObject({
    handle: 'holds a FileHandle',
    mixed: 'holds a Promise',
    counter: expect.stringContaining('closure'),
  })
  expect(variables.filter(({ survives }) => !survives).map(({ name }) => name)).toEqual(lost)
  expect(
    await text('[text, twin(), after.shared === shared, touched, viaGlobal, assigned, typeof handle].join()'),
  ).toBe('alpha,1,true,0,5,6,undefined')
})

test('imports load again as written, also in another folder', async () => {
  const files = {
    'geo.ts':
      'export class Point { constructor(public x: number) {} }\nexport let count = 0\nexport const bump = () => ++count',
    'data.json': '{"list":[1]}',
    'config.cjs': 'module.exports = { port: 1 }',
    'once.cjs': `require('fs').appendFileSync('ran', 'x')`,
    'node_modules/pkg/index.js': 'exports.twice = (n) => n * 2',
  }
  const repl = start(files)
  await repl.run(
    `import { Point, count, bump } from './geo'; import data from './data.json'; import * as os from 'node:os'
    const config = require('./config.cjs'), pkg = require('pkg'), { readFile } = require('fs').promises, { join } = await import('path')
    const point = new Point(3), { mark } = tools; require('./once.cjs'); data.list.push(2); config.port = 2`,
    { tools: [{ name: 'mark' }] },
  )
  const fork = `${repl.cwd}-fork`
  writeFiles(fork, files)
  const { restored, text } = await restart(repl, fork)
  expect(restored).toMatchObject({ lost: [], reloaded: ['./geo'] })
  const check = `bump(); [count, point instanceof Point, point.x, data.list, config.port, pkg.twice(2), readFile.name, join('a'), os.EOL.length, await mark()].join()`
  expect(await text(check, { tools: [{ name: 'mark' }], callTool: async () => 'called' })).toBe(
    '[REPL] Loaded afresh: pkg.\n1,true,3,1,2,2,4,readFile,a,1,called',
  )
  expect(existsSync(join(fork, 'ran'))).toBe(false)
  expect(readFileSync(join(repl.cwd, 'ran'), 'utf8')).toBe('x')
})

test('a module that is gone or has changed costs only what depends on it', async () => {
  const repl = start({ 'gone.mjs': 'export const f = () => 1', 'edited.mjs': 'export const g = () => 1' })
  await repl.run(
    `import { f } from './gone.mjs'; const holder = { f, part: {} }, part = holder.part, { g } = await import('./edited.mjs'), fine = [1]`,
  )
  rmSync(join(repl.cwd, 'gone.mjs'))
  writeFiles(repl.cwd, { 'edited.mjs': 'export const g = () => 2' })
  const { restored, text } = await restart(repl)
  expect(Object.keys(reasons(restored))).toEqual(['holder', 'part'])
  const check = '[typeof f, typeof g, fine].join()'
  expect(await text(check)).toMatch(/Lost.*: f \(.*Cannot find.*, g \(.*has changed\)\..*\nundefined,undefined,1$/)
  expect(await text(check)).toBe('undefined,undefined,1')
})

test('an imported script runs again only when a cell needs something of it', async () => {
  const script = (name) => `process.getBuiltinModule('fs').appendFileSync('ran', '${name}');`
  const files = Object.fromEntries(
    'abcdef'.split('').map((name) => [`${name}.mjs`, `${script(name)} await 0; export const get = () => '${name}'`]),
  )
  let repl = start({ ...files, 'g.cjs': `${script('g')} exports.get = () => 'g'` })
  await repl.run(`import './a.mjs'; import { get as b } from './b.mjs'; import { get as fetch } from './c.mjs'
    const d = await import('./d.mjs'), e = await import('./e.mjs'), f = await import('./f.mjs'), { get: g } = require('./g.cjs')
    const inner = () => fetch(), first = { call: () => inner() }, second = [first], rows = [1]`)
  const ran = () => readFileSync(join(repl.cwd, 'ran'), 'utf8')
  repl = await restart(repl)
  expect(reasons(repl.restored)).toEqual({ "import './a.mjs'": 'has run once, and was not run again' })
  expect(await repl.text('const e = 1; f = 2; rows[0] + e')).toBe('2')
  repl = await restart(repl)
  expect([repl.restored.lost, ran()]).toEqual([[], 'abcdefg'])
  expect(await repl.text('second[0].call()')).toBe('[REPL] Loaded afresh: ./c.mjs.\nc')
  expect(await repl.text(`globalThis['b'.trim()]`)).toContain('loads again when a cell reads b by name')
  expect(await repl.text('const d = d.get(); b() + d + f + globalThis.g()')).toMatch(/\nbd2g$/)
  expect(ran()).toBe('abcdefgcbdg')
})

test('what prepares a module loads before it', async () => {
  let repl = start({
    'node_modules/polyfill/index.js': 'Reflect.prepared = () => {}',
    'user.mjs': 'Reflect.prepared(); export class User { id = 1 }',
    'env.mjs': `process.env.DATABASE = 'test'`,
    'db.mjs': 'export const url = process.env.DATABASE',
  })
  await repl.run(`import 'polyfill'; import './env.mjs'; import { url } from './db.mjs'
    import { User } from './user.mjs'; const users = [new User()]`)
  repl = await restart(await restart(repl))
  expect(repl.restored.reloaded).toEqual(['polyfill', './user.mjs'])
  expect(await repl.text(`import './env.mjs'; url + users[0].id`)).toMatch(/\ntest1$/)
})

test("the project's own polyfill runs again rather than data be lost", async () => {
  const repl = start({
    'setup.mjs': 'globalThis.Base = class {}',
    'user.mjs': 'Base.name; export class User { id = 1 }',
  })
  await repl.run(`import './setup.mjs'; import { User } from './user.mjs'; const users = [new User()]`)
  const { restored, text } = await restart(repl)
  expect([restored.lost, await text('users[0] instanceof User')]).toEqual([[], 'true'])
})

test('a snapshot that 0.1.0 stored opens whole', async () => {
  const store = createStore(join(ROOT, 'tests/fixtures/stored/0.1.0'), expect.unreachable)
  const snapshots = createSnapshots(store, () => ({}), expect.unreachable)
  const geo = 'export class Point { constructor(public x: number) {} }\nexport const twice = (n: number) => 2 * n'
  const { kernel, text } = start({ 'geo.ts': geo })
  const restored = await kernel.restore(await snapshots.read('chat', (await snapshots.list('chat'))[0]))
  expect(Object.keys(reasons(restored))).toEqual(['pending', "import './setup.mjs'"])
  const check = `const { deepStrictEqual } = require('assert')
    deepStrictEqual(all, [undefined, null, true, 7, -1.5, -(2n ** 70n), 'x'.repeat(300), [1, , 3], new Map([[shared, key]]), new Set([shared]), new Date(0), /a/gi,
      new RangeError('no'), new Float32Array([1.5]), new DataView(new ArrayBuffer(2)), Object(5), new URL('https://example.com/'), { [Symbol.for('k')]: Math.max }])
    return [join('a'), point instanceof Point, point.x, data.list, shared.text, counter.add(), Counter.made, await later(4)].join()`
  expect(await text(check)).toMatch(/^a,true,3,1,2,目录 😀,2,1,8$/m)
})

test("a restored function's errors still name its cell and line", async () => {
  const repl = start()
  await repl.run('1')
  await repl.run('type T = 1\nclass A {\n  static x =\n    1\n  fail() {\n    null.x\n  }\n}')
  const { run, restored } = await restart(repl)
  const result = await run('new A().fail()')
  expect([restored.cell, result.cell]).toEqual([2, 3])
  expect(result.error.message).toContain('At cell 2, line 6:\n  5 |   fail() {\n> 6 |     null.x')
})

test('a binding over the limit is named, and smaller ones after it are kept', async () => {
  const { run, kernel } = start()
  await run(`const big = 'x'.repeat(3e6), small = 1`)
  const snapshot = await kernel.snapshot({ maxBytes: 1e6 })
  expect(reasons(snapshot)).toEqual({ big: 'does not fit in the snapshot limit' })
  expect((await start().kernel.restore(snapshot.bytes)).names).toEqual(['small'])
})

test('a snapshot does not exhaust a heap that is nearly full', async () => {
  const { run, kernel, text } = start({}, { heapMb: 100 })
  await run('const crowd = Array.from({ length: 1.6e6 }, (_, id) => ({ id })), small = [1]')
  expect(reasons(await kernel.snapshot(SAVING))).toEqual({ crowd: 'is too large to save within the heap limit' })
  expect(await text('crowd.length')).toBe('1600000')
})

test('a snapshot gives way to a cell unless it is firm', async () => {
  const { run, kernel } = start()
  await run('const rows = Array.from({ length: 400000 }, (_, id) => ({ id }))')
  const yielding = kernel.snapshot(SAVING)
  await new Promise((resolve) => setImmediate(resolve))
  expect((await run('rows.length')).value).toBe('400000')
  expect(await yielding).toBeUndefined()
  const firm = kernel.snapshot({ ...SAVING, firm: true })
  await run('rows.length = 0')
  const next = start()
  await next.kernel.restore((await firm).bytes)
  expect(await next.text('rows.length')).toBe('400000')
})

test('a damaged snapshot is refused, and the kernel goes on', async () => {
  const { run, kernel } = start()
  await run('const n = 12345')
  const { bytes } = await kernel.snapshot(SAVING)
  const next = start()
  await expect(next.kernel.restore(bytes.with(-1, 1))).rejects.toThrow('damaged')
  await expect(next.kernel.restore(new Uint8Array())).rejects.toThrow('damaged')
  expect(await next.text('typeof n')).toBe('undefined')
})

test('variables are listed with previews, without running getters, while a cell waits', async () => {
  const { run, kernel, text } = start()
  await run(`import { join } from 'path'; let touched = 0
    class Point { x = 1; static get name() { return ++touched } }
    const point = new Point(), lazy = { get value() { return ++touched } }, map = new Map([['a', [1, 2]]]), long = 'x'.repeat(1e6), f = async (a) => await a`)
  const waiting = run('await tools.wait()', {
    tools: [{ name: 'wait' }],
    callTool: async () => void (variables = await kernel.variables(SAVING)),
  })
  let variables
  await waiting
  expect(Object.fromEntries(variables.map(({ name, type, preview }) => [name, `${type} ${preview}`]))).toMatchObject({
    join: "import from 'path'",
    touched: 'number 0',
    point: 'Object {x: 1}',
    lazy: 'Object {value: (getter)}',
    map: 'Map Map(1) {"a" => [1, 2]}',
    long: expect.stringMatching(/^string "x{159}…$/),
    f: 'function async (a) => await a',
  })
  expect(await text('touched')).toBe('0')
})

test('a change to a built-in object is named, through whatever it was made', async () => {
  const repl = start()
  await repl.run(`import os from 'node:os'; const env = process.env; Object.assign(process.env, { CI: '1' })`)
  await repl.run(`env.MODE = 'test'; delete env.PATH; os.cpus = () => []; process.on('exit', () => {})
    Object.defineProperty(Array.prototype, 'sum', { value() {} }); console.log(Buffer.from('a'), new URL('a:b'))`)
  await repl.run('const reseed = () => Object.assign(crypto, { seed: 1 })')
  await repl.run('env.PORT', { env: { PORT: '4000' } })
  const next = await restart(repl)
  expect(Object.keys(reasons(next.restored)).sort()).toEqual([
    'Array.prototype.sum',
    'os.cpus',
    'process.env.CI',
    'process.env.MODE',
    'process.env.PATH',
  ])
  await next.run(`env.LATER = '1'; reseed()`)
  expect(Object.keys(reasons((await restart(next)).restored))).toEqual(['crypto.seed', 'process.env.LATER'])
})

test('a global that was set through a variable of an earlier cell comes back', async () => {
  expect(await expectSame(['const g = globalThis as any', 'g.later = 2'], 'later')).toBe('2')
})

test("a cell's object that a module holds is not mistaken for the module's own", async () => {
  const cell = `const lib = require('./lib.cjs'), options = { level: 1, log() {} }; lib.options = options`
  const files = { 'lib.cjs': 'exports.options = { level: 0, log() {} }; exports.run = () => {}' }
  expect(await expectSame([cell], 'options.level', files)).toBe('1')
})

test("an instance that keeps its state under a module's own symbol is named", async () => {
  const repl = start({ 'box.ts': `const KEY = Symbol(); export class Box { [KEY] = 5; get() { return this[KEY] } }` })
  await repl.run(`import { Box } from './box'; const box = new Box()`)
  expect(reasons((await restart(repl)).restored)).toEqual({ box: 'holds a Box' })
})

test('a promisified exec comes back', async () => {
  const cell = `import { exec } from 'node:child_process'; const run = require('util').promisify(exec)`
  expect(await expectSame([cell], `(await run('echo hi')).stdout.trim()`)).toBe('hi')
})

test("a project file's object with methods is named once it has been changed", async () => {
  const store = 'module.exports = { items: [], limit: 1, add(item) { this.items.push(item) } }'
  const repl = start({ 'a.cjs': store, 'b.cjs': store, 'c.cjs': store })
  await repl.run(`const a = require('./a.cjs'), b = require('./b.cjs'), c = require('./c.cjs'); a.add(1); b.limit = 2`)
  const { text } = await restart(repl)
  expect(await text('[typeof a, typeof b, c.limit].join()')).toMatch(/Lost.*: a \(.*, b \(.*\nundefined,undefined,1$/)
})
