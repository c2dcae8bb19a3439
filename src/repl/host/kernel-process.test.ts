import { AsyncLocalStorage } from 'node:async_hooks'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { writeFiles } from '../../../dev/driver/folders.ts'
import { isRunning } from '../../../dev/driver/processes.ts'
import { until } from '../../../dev/driver/until.ts'
import { SAVING, setUpKernels, textOf } from '../../../tests/support/kernel.ts'

const { start, entry, root } = setUpKernels()
const tools = [{ name: 'mark', description: 'Marks.', parameters: { type: 'object' } }]
const limits = { timeMs: 25_000, outputChars: 40_000 }
const SLEEP = 'const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))'
const STARTED = `require('fs').writeFileSync('started', '')`

const ended = (pid) => until(`process ${pid} to end`, () => !isRunning(pid), 20_000)
const pidIn = (cwd, name) =>
  until(name, () => existsSync(join(cwd, name)) && Number(readFileSync(join(cwd, name), 'utf8')))

/** Runs a cell, and stops it a moment after it has written the file `started`. */
async function stopping({ run, cwd }, code, cell = {}) {
  const stop = new AbortController()
  const result = run(code, { signal: stop.signal, ...cell })
  await until('the cell to start', () => existsSync(join(cwd, 'started')))
  await new Promise((resolve) => setTimeout(resolve, 60))
  stop.abort()
  return await result
}

describe('stopping a cell', () => {
  test.for([
    ['a busy loop', 'while (true) n++'],
    ['a busy loop after an await', 'await sleep(1); while (true) n++'],
    ['a busy loop in a function', 'const spin = () => { for (;;) n++ }; spin()'],
    ['a busy loop in a timer', 'await new Promise(() => setTimeout(() => { for (;;) n++ }))'],
    ['a busy loop in an immediate', 'await new Promise(() => setImmediate(() => { for (;;) n++ }))'],
    ['a busy loop after a tool call', 'await tools.mark(); while (true) n++'],
    ['a loop of microtasks', 'while (true) { n++; await null }'],
    ['a chain of promises', 'const again = () => Promise.resolve(n++).then(again); await again()'],
    [
      'a loop that sleeps and catches',
      'async function poll() { for (;;) try { n++; await sleep(1) } catch {} }; await poll()',
    ],
    ['a loop that reads files', `for (;;) { n++; await require('fs/promises').stat('.') }`],
    ['an interval', 'await new Promise(() => setInterval(() => n++, 1))'],
    ['a flood', `for (;;) console.log('line', n++)`],
    ['a runaway pattern', `n++; /(a+)+$/.test('a'.repeat(80) + '!')`],
    ['a promise that never settles', 'n++; await new Promise(() => {})'],
  ])('ends %s and keeps the bindings', async ([, code]) => {
    const repl = start()
    await repl.run(`${SLEEP}; const earlier = new Map([[1, 2]])`)
    const result = await stopping(repl, `let n = 0; ${STARTED}; ${code}\nconst after = 1`, { tools })
    expect(result).toMatchObject({ died: false, error: { kind: 'abort' } })
    expect(result.error.message).toMatch(/Initialised and kept: n\b[^]*Not initialised: after/)
    const check = `await sleep(20); const seen = n; await sleep(30); console.log(earlier.get(1), n > 0, n === seen)`
    expect(await repl.text(check)).toBe('2 true true')
  })

  test('keeps exactly what a top-level loop had written', async () => {
    const repl = start()
    await stopping(
      repl,
      `let i = 0, half = 0, text = ''; ${STARTED}\nfor (;;) { [i, half] = [i + 1, (i + 1) / 2]; text = 'x' }`,
    )
    expect(await repl.text('[i > 0, half === i / 2, text]')).toBe("[ true, true, 'x' ]")
  })

  test('a time limit returns the output so far, and does not count waiting for a tool', async () => {
    const { run } = start()
    await run('1')
    const callTool = () => new Promise((resolve) => setTimeout(resolve, 1700, 'late'))
    const result = await run('console.log(await tools.mark()); await new Promise(() => {})', {
      tools,
      callTool,
      limits: { ...limits, timeMs: 1500 },
    })
    expect(result).toMatchObject({ logs: ['late'], error: { kind: 'timeout' }, died: false })
    const forEver = () => new Promise(() => {})
    const walled = await run('await tools.mark()', { tools, callTool: forEver, limits: { ...limits, wallMs: 200 } })
    expect(walled.error.kind).toBe('timeout')
    expect((await run('1 + 1')).value).toBe('2')
  })

  test('a stopped cell calls no more tools, also while a later cell runs', async () => {
    const repl = start()
    const calls = []
    const cell = { tools, callTool: async (_, args) => calls.push(args) }
    const code = `${STARTED}; await new Promise((resolve) => (globalThis.go = resolve)).then(() => tools.mark({ from: 'stopped' }))`
    await stopping(repl, code, cell)
    await repl.run(`go(); await null; await tools.mark({ from: 'later' })`, cell)
    expect(calls).toEqual([{ from: 'later' }])
  })

  test.for([
    `require('child_process').execSync('echo $$ > child; touch started; exec sleep 600')`,
    `require('child_process').spawnSync('/bin/sh', ['-c', 'echo $$ > child; touch started; exec sleep 600'], { env: { PATH: process.env.PATH } })`,
    `require('child_process').execSync('sleep 600 & echo $! > child; touch started')`,
    `await new Promise((done) => require('child_process').exec('echo $$ > child; touch started; exec sleep 600', done))`,
  ])('kills the child of %s, and spares those of earlier cells', async (code) => {
    const repl = start()
    const server = Number(
      await repl.text(`const server = require('child_process').spawn('sleep', ['600']); server.pid`),
    )
    const result = await stopping(repl, `${code}; require('fs').writeFileSync('went-on', '')`)
    expect(result).toMatchObject({ died: false, error: { kind: 'abort' } })
    await ended(await pidIn(repl.cwd, 'child'))
    expect(await repl.text(`[require('fs').existsSync('went-on'), server.pid]`)).toBe(`[ false, ${server} ]`)
    expect(isRunning(server)).toBe(true)
  })

  test.for([`require('./slow.cjs')`, `await import('./slow.mjs')`])(
    'loads %s whole after it was cut short',
    async (load) => {
      const spin = `process.getBuiltinModule('fs').writeFileSync('started', ''); while (!process.env.GO);`
      const repl = start({ 'slow.cjs': `${spin} exports.n = 1`, 'slow.mjs': `${spin} export const n = 1` })
      expect((await stopping(repl, load)).died).toBe(false)
      expect(await repl.text(`(${load}).n`, { env: { GO: '1' } })).toBe('1')
    },
  )

  test('kills a kernel that is blocked in native code, and says so', async () => {
    const repl = start({}, { killAfterMs: 300 })
    const result = await stopping(
      repl,
      `console.log('before'); ${STARTED}; require('crypto').pbkdf2Sync('a', 'b', 2e9, 64, 'sha512')`,
    )
    expect(result).toMatchObject({ died: true, logs: ['before'], error: { kind: 'abort' } })
    expect(result.error.message).toMatch(/blocked/)
    expect(result.error.message).not.toMatch(/kept/)
  })

  test('frees a kernel that a stray callback keeps busy', async () => {
    const { run, text, kernel, cwd } = start()
    await run(`const kept = 1; require('fs').watch('.', function () { this.close(); ${STARTED}; for (;;); })`)
    writeFiles(cwd, { trigger: '' })
    await until('the callback', () => existsSync(join(cwd, 'started')))
    const snapshot = kernel.snapshot(SAVING)
    expect(await text('kept', { limits: { ...limits, timeMs: 100 } })).toMatch(/time limit[^]*never started/)
    expect(await snapshot).toBeUndefined()
    expect(await text('kept')).toBe('1')
  })

  test('interrupts at random moments cost no state, and snapshots go on working', { timeout: 90_000 }, async () => {
    const { run, text, kernel } = start()
    await run(`${SLEEP}; let n = 0; const rows = Array.from({ length: 1e5 }, (_, id) => ({ id }))`)
    const codes = [
      'for (;;) n++',
      'for (;;) await tools.mark()',
      'for (;;) await sleep(0)',
      'for (;;) console.log(n)',
      'n',
      'rows.map(String).length',
    ]
    for (let round = 0; round < 36; round++) {
      const pause = () => new Promise((resolve) => setTimeout(resolve, (round * 7) % 23))
      const snapshot = kernel.snapshot(SAVING)
      await pause()
      if (round % 5 === 0) kernel.interrupt()
      const stop = new AbortController()
      const result = run(codes[round % codes.length], { tools, signal: stop.signal })
      await pause()
      stop.abort()
      expect((await result).died).toBe(false)
      await snapshot
    }
    expect((await kernel.snapshot(SAVING)).lost).toEqual([])
    expect(await text('rows.length')).toMatch(/100000$/)
  })

  test('a cell that is stopped before its turn does not run', async () => {
    const { run, text } = start()
    const stop = new AbortController()
    const result = run('globalThis.ran = true', { signal: stop.signal })
    stop.abort()
    expect((await result).error.kind).toBe('abort')
    expect(await text('typeof ran')).toBe('undefined')
  })
})

describe('tools', () => {
  test("a helper's call goes to the running cell, in its caller's async context", async () => {
    const { run, text } = start()
    const storage = new AsyncLocalStorage()
    await run('const ask = (n) => tools.mark({ n, skipped: undefined })', { tools })
    const callTool = async (name, args) => [storage.getStore(), name, args]
    const result = await storage.run('second', () => text('JSON.stringify(await ask(1))', { tools, callTool }))
    expect(result).toBe('["second","mark",{"n":1}]')
  })

  test('a failed cell names its kept bindings and the calls that a rerun would repeat', async () => {
    const { text } = start()
    await text('const old = 0')
    expect(
      await text(`const a = await tools.mark({ x: 1 })\nthrow new RangeError('no')\nconst old = 1; var b = 2`, {
        tools,
      }),
    ).toBe(
      [
        'Error: RangeError: no',
        'At cell 2, line 2:',
        '  1 | const a = await tools.mark({ x: 1 })',
        "> 2 | throw new RangeError('no')",
        '  3 | const old = 1; var b = 2',
        'Initialised and kept: a.',
        'Not initialised: old (keeps its earlier value), b.',
        'A rerun would repeat these tool calls: mark({"x":1}).',
      ].join('\n'),
    )
  })

  test('reports a refusal at the line of the call, and arguments that are not JSON', async () => {
    const { text } = start()
    const callTool = () => Promise.reject(new Error('Denied by policy.'))
    expect(await text('\nawait tools.mark()', { tools, callTool })).toMatch(
      /^Error: ToolCallError: Denied by policy.*\nAt cell 1, line 2/,
    )
    expect(await text('await tools.mark({ seen: new Set() })', { tools })).toMatch(/must be JSON: "seen" is a Set/)
  })

  test('waits for calls that the cell did not await', async () => {
    const { text } = start()
    const callTool = async (_, { n }) => n
    const code = ';[1, 2].forEach(async (n) => console.log(await tools.mark({ n: await tools.mark({ n }) })))'
    expect(await text(code, { tools, callTool })).toBe('1\n2')
  })

  test('lists the tools and the bindings', async () => {
    const { text } = start()
    expect(
      JSON.parse(
        await text('const n = [1]; JSON.stringify([repl.tools(), repl.tools("mark"), repl.bindings()])', { tools }),
      ),
    ).toEqual([tools, tools[0], [{ name: 'n', type: 'Array', preview: '[1]' }]])
    expect(await text('Object.keys(tools)')).toBe('[]')
  })
})

describe('strays', () => {
  test("reports a timer's error once, against its own cell", async () => {
    const { run, text } = start()
    await run(
      `${SLEEP}; let armed = false\nconst timer = setInterval(() => { if (armed) { clearInterval(timer); throw new Error('late') } }, 1)`,
    )
    const result = await run('armed = true; await sleep(50); return 1')
    expect(result.value).toBe('1')
    expect(textOf(result)).toMatch(/^Uncaught error from cell 1: Error: late\nAt cell 1, line 2/)
    expect(await text('armed')).toBe('true')
  })

  test('fails the cell whose own callback throws, rather than let it hang', async () => {
    const { text } = start()
    const code = `await new Promise((done) => require('fs').createReadStream('absent').on('end', done))`
    expect(await text(code)).toMatch(/^Error: Error: ENOENT/)
  })

  test('process.exit cannot be caught, and ends nothing but its cell', async () => {
    const { text } = start()
    expect(await text(`let stage = 1; console.log('bye'); try { process.exit(0) } catch { stage = 2 }`)).toBe('bye')
    expect(await text('process.exit(3)')).toMatch(/^Error: .*process\.exit\(3\)/)
    expect(await text('stage')).toBe('1')
  })

  test('a child that reads standard input ends, and what children print is shown in order', async () => {
    const { text } = start()
    const code = `console.log(1); require('child_process').execSync('cat; echo 2', { stdio: 'inherit' }); process.stderr.write('3')`
    expect(await text(code)).toBe('1\n2\n3')
  })
})

describe('the process', () => {
  test('out of memory is a crash that names the limit', async () => {
    const { run, kernel } = start({}, { heapMb: 64 })
    const result = await run(`console.log('filling'); const all = []; for (;;) all.push(new Array(1e5).fill(1.5))`)
    expect(result).toMatchObject({ died: true, logs: ['filling'], error: { kind: 'crash' } })
    expect(result.error.message).toMatch(/out of memory.*64 MB/)
    expect(kernel.alive).toBe(false)
    expect((await run('1')).died).toBe(true)
    await expect(kernel.snapshot(SAVING)).rejects.toThrow(/out of memory/)
  })

  test('starts through the wrapper, with only the environment that it is given', async () => {
    const { text } = start({}, { confine: (argv) => ['env', 'WRAPPED=yes', ...argv] })
    const names = await text('Object.keys(process.env).filter((name) => !name.startsWith("__")).sort().join()', {
      env: { PORT: '1' },
    })
    expect(names).toBe('DEVDESK_KERNEL,PATH,PORT,WRAPPED')
  })

  test('a wrapper that cannot start fails the cell with the reason', async () => {
    const { run } = start({}, { confine: () => ['no-such-sandbox'] })
    expect(await run('1')).toMatchObject({
      died: true,
      error: { message: expect.stringMatching(/could not start.*ENOENT/) },
    })
  })

  test('a malformed message ends the kernel, and not the host', async () => {
    const { run } = start()
    const result = await run(`require('fs').writeSync(4, '{"type":"done"}\\n'); await new Promise(() => {})`)
    expect(result).toMatchObject({ died: true, error: { message: expect.stringMatching(/broke the protocol/) } })
  })

  const DETACHED = `require('fs').writeFileSync('child', String(require('child_process').spawn('sleep', ['600'], { detached: true }).pid))`

  test('disposing ends the running cell and detached children', async () => {
    const { run, kernel, cwd } = start()
    const result = run(`${DETACHED}; for (;;);`)
    const child = await pidIn(cwd, 'child')
    await kernel.dispose()
    expect(await result).toMatchObject({ died: true, error: { kind: 'abort' } })
    await ended(child)
  })

  test('neither a busy kernel nor its child outlives a killed host', async () => {
    const cwd = join(root, 'orphans')
    const code = `require('fs').writeFileSync('kernel', String(process.pid)); ${DETACHED}; for (;;);`
    const script = `import { startKernel } from ${JSON.stringify(new URL('kernel-process.ts', import.meta.url))}
      const kernel = startKernel({ ...${JSON.stringify({ entry, cwd })}, env: process.env, heapMb: 128 })
      await kernel.run(${JSON.stringify({ code, tools, limits })})`
    writeFiles(cwd, { 'host.mjs': script })
    const host = spawn(process.execPath, ['host.mjs'], { cwd, stdio: 'ignore' })
    const pids = await Promise.all([pidIn(cwd, 'kernel'), pidIn(cwd, 'child')]).finally(() => host.kill('SIGKILL'))
    await once(host, 'exit')
    await Promise.all(pids.map(ended))
    expect(pids.filter(isRunning)).toEqual([])
  })
})
