/** The pool with real kernels and a real store. A chat's log and its sandbox are stand-ins. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { writeFiles } from '../../../dev/driver/folders.ts'
import { setUpKernels } from '../../../tests/support/kernel.ts'
import { defaultsOf } from '../../platform/host/settings/schema.ts'
import { createStore } from '../../platform/host/store.ts'
import { replSettings } from '../settings.ts'
import { Pool } from './pool.ts'

const { entry, root } = setUpKernels()

function setUp() {
  const home = mkdtempSync(join(root, 'pool-'))
  const logs = { parent: [], child: [] }
  const world = { environment: {}, errors: [], home, folderOf: (chat) => join(home, `${chat}'s folder`) }
  for (const chat of Object.keys(logs)) mkdirSync(world.folderOf(chat))
  const store = createStore(join(home, 'store'), (problem) => world.errors.push(problem))
  function open() {
    const services = {
      chats: { isRunning: () => false, load: async () => {} },
      desks: { find: async () => undefined, peek: () => undefined, use: () => () => {} },
      log: { cellsOf: (chat, seq = 0) => logs[chat].slice(seq), positionOf: (chat) => logs[chat].length },
      sandbox: {
        environment: () => ({}),
        confinementOf: (chat) => ({
          permission: 'workspace-write',
          folder: world.folderOf(chat),
          confine: (argv) => argv,
        }),
      },
      settings: () => defaultsOf(replSettings),
      environmentOf: async () => world.environment,
      changed() {},
      recovered() {},
      report: (error) => world.errors.push(error),
    }
    const pool = new Pool(store, services, entry)
    onTestFinished(() => pool.close())
    async function run(chat, code, callTool?) {
      const seq = logs[chat].length
      const { signal } = new AbortController()
      const { output, error } = await pool
        .of(chat)
        .run({ chat, code, seq, tools: [{ name: 'wait' }], callTool, signal })
      logs[chat].push({ seq, code, description: `cell ${seq}`, ran: true })
      return error ? `Error: ${error.message}` : output
    }
    /** Starts a cell and holds it in a tool call. */
    async function hold(chat, code) {
      const [called, released] = [Promise.withResolvers(), Promise.withResolvers()]
      const result = run(chat, code, () => (called.resolve(), released.promise))
      await called.promise
      return () => (released.resolve(), result)
    }
    return { pool, run, hold }
  }
  return Object.assign(world, open(), { open })
}

test('a copy made while a cell runs is as of the last finished one, and imports from its own folder', async () => {
  const { pool, run, hold, folderOf } = setUp()
  for (const chat of ['parent', 'child']) writeFiles(folderOf(chat), { 'who.js': `export default '${chat}'` })
  expect(await pool.copy('parent', 'child')).toBe(false)
  await run('child', 'const stale = 1')
  await run('parent', "import who from './who.js'\nconst list = [1]")
  const finish = await hold('parent', 'list.push(2); await tools.wait(); list.join()')
  expect(await pool.copy('parent', 'child')).toBe(true)
  expect(await run('child', 'list.push(9); [who, list, typeof stale].join()')).toMatch(
    /copy.*\n.*afresh: \.\/who\.js\.\nchild,1,9,undefined$/,
  )
  expect(await finish()).toBe('1,2')
})

test('a copy of a large state is complete between cells, and names the cells that it lacks during one', async () => {
  const { pool, run, hold } = setUp()
  await run('parent', "const big = 'x'.repeat(2e6); let n = 1")
  await pool.of('parent').save()
  await run('parent', 'n = 2')
  await pool.copy('parent', 'child')
  expect(await run('child', 'n + big.length')).toMatch(/^[^"]*\n2000002$/)
  await run('parent', 'n = 3')
  const finish = await hold('parent', 'await tools.wait()')
  await pool.copy('parent', 'child')
  expect(await run('child', 'n')).toMatch(/"cell 2".*\n2$/)
  await finish()
})

test('added environment variables reach a new kernel and a running one', async () => {
  const world = setUp()
  world.environment = { PORT: '4100' }
  expect(await world.run('parent', "const first = process.env.PORT; process.env.PORT = 'mine'; first")).toBe('4100')
  expect(await world.run('parent', 'process.env.PORT')).toBe('mine')
  world.environment = { PORT: '4200' }
  expect(await world.run('parent', 'process.env.PORT')).toBe('4200')
})

test('sleeping saves what a timer changed, even if that timer is stuck', async () => {
  const { pool, run, folderOf } = setUp()
  await run(
    'parent',
    "let n = 1; void setTimeout(() => { n = 2; require('fs').writeFileSync('stuck', ''); for (;;); }, 100)",
  )
  await expect.poll(() => rmSync(join(folderOf('parent'), 'stuck')), { timeout: 20_000 }).toBeUndefined()
  await pool.of('parent').sleep()
  expect(await pool.of('parent').view()).toMatchObject({ state: 'asleep' })
  expect(await run('parent', 'n')).toMatch(/\n2$/)
})

test('a kernel whose state cannot be written stays awake', async () => {
  const { pool, run, home } = setUp()
  writeFiles(join(home, 'store'), {})
  writeFileSync(join(home, 'store/repl-snapshots'), '')
  await run('parent', 'const n = 1')
  await expect(pool.of('parent').sleep()).rejects.toThrow(/ENOTDIR|EEXIST/)
  expect(await run('parent', 'n')).toBe('1')
})

test('a cell that runs while the REPL is switched off and on finishes, and its variables are found', async () => {
  const { pool, hold, open } = setUp()
  const finish = await hold('parent', 'await tools.wait(); const late = 7; late')
  await pool.close()
  const next = open()
  const waking = next.pool.of('parent').wake()
  expect(await finish()).toBe('7')
  await waking
  expect(await next.run('parent', 'late')).toMatch(/\n7$/)
})

test('a missing folder is named, and one that is made again gets a new kernel', async () => {
  const { run, folderOf } = setUp()
  await run('parent', 'const n = 1')
  rmSync(folderOf('parent'), { recursive: true })
  expect(await run('parent', 'n')).toMatch(/^Error: .*folder .* does not exist/)
  writeFiles(folderOf('parent'), { 'a.txt': 'new' })
  expect(await run('parent', "require('fs').readFileSync('a.txt', 'utf8') + n")).toMatch(/\nnew1$/)
})

test('a reset ends the running cell and outlasts a restart', async () => {
  const { pool, run, hold, open } = setUp()
  await run('parent', 'const n = 1')
  const finish = await hold('parent', 'await tools.wait()')
  await pool.reset('parent')
  expect(await finish()).toMatch(/^Error: [^]*The user reset/)
  await pool.close()
  expect(await open().run('parent', 'typeof n')).toMatch(/^\[REPL\] The user reset[^.]*\.\nundefined$/)
})
