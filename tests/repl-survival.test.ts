/** What a chat's variables survive: crashes, restarts, eviction and forks. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { call, runCode } from '../dev/driver/model.ts'
import { isRunning } from '../dev/driver/processes.ts'
import { setUpDesk } from './support/desk.ts'
import { cell, cells, kernelsOf, startCell } from './support/repl.ts'

describe('with a sandbox', () => {
  const desk = setUpDesk({ config: { repl: { heapMb: 128 } } })
  const ptc = (files = {}) => desk.newChat(desk.folder(files), { ptc: true })
  const fork = async (chat, atSeq?) =>
    desk.chat((await desk.api.rpc('session.fork', { sessionId: chat.id, atSeq })).sessionId)
  const saved = (chat) => JSON.parse(readFileSync(join(desk.home, 'devdesk/repl', `${chat.id}.json`), 'utf8')).data
  const lastCall = async (chat) => (await desk.api.log(chat.id)).findLast(({ type }) => type === 'tool/call').seq
  const onDisk = async (chat) => {
    const seq = await lastCall(chat)
    await expect.poll(() => saved(chat).at(-1)?.position).toBeGreaterThan(seq)
  }

  test('only chats that run cells have kernels, and idle ones sleep and wake', async () => {
    const project = desk.folder()
    const chats = await Promise.all(Array.from({ length: 30 }, () => desk.newChat(project, { ptc: true })))
    await chats[29].turn('Only talk.')
    await Promise.all(chats.slice(0, 10).map((chat, at) => cell(chat, `const mine = ${at}`)))
    await expect.poll(() => kernelsOf(desk.process.pid)).toHaveLength(10)
    await desk.configure('repl', { idleSeconds: 1 })
    await expect.poll(() => kernelsOf(desk.process.pid)).toEqual([])
    await desk.configure('repl', { idleSeconds: 900 })
    expect(await cells(chats[7], 'mine', 'mine')).toEqual([expect.stringMatching(/^\[REPL\] .*restored.*\n7$/), '7'])
  })

  test.each([
    ['runs out of memory', 'const hog = []; for (;;) hog.push(new Array(1e6).fill(0))', /out of memory/],
    ['is killed', "process.kill(process.pid, 'SIGKILL'); await new Promise(() => {})", /SIGKILL/],
  ])('a kernel that %s is replaced, and the rollback is told once', async (_name, code, cause) => {
    const chat = await ptc()
    await cell(chat, 'const list = [1]; const pending = new Promise(() => {})')
    await onDisk(chat)
    const [crash, after] = await cells(chat, `list.push(2); ${code}`, 'list')
    expect(crash).toMatch(cause)
    expect(crash).toMatch(/Rolled back.*this cell.*Lost.*pending/)
    expect(after).toBe('[ 1 ]')
  })

  test('a fork gets the state at its fork point, or is told that it is too old', async () => {
    const chat = await ptc()
    const turns: number[] = []
    const turn = async (n) => {
      await cell(chat, `const n = ${n}`)
      turns.push(await lastCall(chat))
    }
    await turn(0)
    await turn(1)
    const [early, late] = [await fork(chat, turns[0]), await fork(chat)]
    const twice = await fork(early)
    for (let n = 2; n < 23; n++) await turn(n)
    expect(await cell(early, 'n')).toMatch(/^\[REPL\] [^.]*copy[^.]*\.\n0$/)
    expect(await cell(late, 'n += 100; n')).toMatch(/\n101$/)
    expect(await cell(twice, 'n')).toMatch(/\n0$/)
    expect(await cell(await fork(chat, turns[0]), 'typeof n')).toMatch(/older than the snapshots kept.*\nundefined$/)
    expect(await cell(chat, 'n')).toBe('22')
    expect(late.requests()[0].tools).toEqual(chat.requests()[0].tools)
    expect(late.requests()[0].messages[0]).toEqual(chat.requests()[0].messages[0])
  })

  test('after the host is killed, state is back, losses are told once, and nothing runs again', async () => {
    await desk.configure('repl', { cordisToolsEnabled: true })
    const files = { 'data.txt': 'from a file', 'lib.ts': 'export const double = (n: number) => n * 2' }
    const [holder, editor, busy, damaged, inspector] = await Promise.all([files, {}, {}, {}, {}].map(ptc))
    const inspect = 'void (await tools.cordis_inspect_list({}))'
    const append = "await tools.bash({ command: 'echo line >> log', description: 'Append' })"
    const [, [failed, repaired], , , [inspected]] = await Promise.all([
      cell(
        holder,
        "import fs from 'node:fs/promises'\nimport { double } from './lib.ts'\n" +
          "const data = await fs.readFile('data.txt', 'utf8'), map = new Map([['k', 21]])\n" +
          "class Box { get size() { return double(map.get('k')) } }\nconst box = new Box(), helper = () => box.size\n" +
          "const handle = await fs.open('data.txt'), counter = ((n) => () => ++n)(0)",
      ),
      editor.run(
        runCode(`${append}\nthrow new Error('oops')`),
        call('edit_run_code', { edits: [{ old_string: "throw new Error('oops')", new_string: "return 'mended'" }] }),
      ),
      cell(busy, 'let stage = 1'),
      cell(damaged, 'let stage = 1')
        .then(() => onDisk(damaged))
        .then(() => cell(damaged, 'stage = 2')),
      cells(inspector, inspect),
    ])
    expect(failed).toMatch(/rerun would repeat.*bash.*echo line/)
    expect(repaired).toBe('mended')
    expect(inspected).not.toContain('Cordis')
    for (const chat of [holder, editor, busy, damaged]) await onDisk(chat)
    await startCell(
      busy,
      "stage = 2; require('fs').writeFileSync('child', String(require('child_process').spawn('sleep', ['600']).pid)); for (;;) {}",
    )
    const child = async () => readFileSync(join(await busy.folder(), 'child'), 'utf8')
    await expect.poll(child).toMatch(/\d/)
    const doomed = [await child(), ...kernelsOf(desk.process.pid).map(({ pid }) => pid)]
    expect(doomed.length).toBeGreaterThan(5)

    await desk.restart('SIGKILL', async () => {
      await expect.poll(() => doomed.filter(isRunning)).toEqual([])
      writeFileSync(join(desk.home, 'devdesk/repl-snapshots', damaged.id, saved(damaged).at(-1).id), 'rubbish')
    })

    const [first, second] = await cells(
      holder,
      '[data, helper(), box instanceof Box, typeof handle].join()',
      'map.size',
    )
    expect(first).toMatch(/Lost.*handle.*counter.*\n.*afresh: \.\/lib\.ts\.\nfrom a file,42,true,undefined$/)
    expect(second).toBe('1')
    expect(await cell(busy, 'stage')).toMatch(/Rolled back.*\n1$/)
    expect(await cell(damaged, 'stage')).toMatch(/could not be restored.*Rolled back.*\n1$/)

    const [edited] = await editor.run(call('edit_run_code', { edits: [{ pattern: '^await.*', replacement: '' }] }))
    expect(edited).toMatch(/\nmended$/)
    // The cell and its first edit.
    expect(readFileSync(join(await editor.folder(), 'log'), 'utf8')).toBe('line\nline\n')

    const warned = async (...codes) =>
      (await cells(inspector, ...codes)).map((result) => result.includes('prove nothing'))
    expect(await warned('1', '2', inspect, '3')).toEqual([true, true, false, false])
    await desk.configure('repl', { cordisToolsEnabled: false })
    expect(await cell(inspector, "'cordis_run' in tools")).toBe('false')
    await desk.configure('repl', { cordisToolsEnabled: true })
    expect(await warned('1', inspect)).toEqual([true, false])
  })
})

describe('on a DSH with no sandbox backend and no Cordis runner', () => {
  const desk = setUpDesk({
    config: { repl: { cordisToolsEnabled: true } },
    rows: [{ id: 'cordis-host-runner', disabled: true }, { insert: [{ id: 'bare', name: './bare/index.mjs' }] }],
    prepare(home) {
      // DSH's own test hook for a system without a backend.
      const plugin =
        "export const inject = ['sandbox']\nexport const apply = (ctx) => void (ctx.sandbox.internals.chain = [])"
      mkdirSync(join(home, 'profiles/web/bare'))
      writeFileSync(join(home, 'profiles/web/bare/index.mjs'), plugin)
    },
  })

  test('a cell is refused with the reason, except under full access', async () => {
    const chat = await desk.newChat(desk.folder(), { ptc: true })
    expect(await cell(chat, '1 + 1')).toMatch(/^Error: .*did not run.*no sandbox backend/)
    await desk.api.command(chat.id, '/permission danger-full-access')
    expect(await cell(chat, '1 + 1')).toMatch(/2$/)
  })

  test('Cordis tools that cannot be enabled are stored as disabled', async () => {
    const stored = () => JSON.parse(readFileSync(join(desk.home, 'devdesk/settings/repl.json'), 'utf8')).data
    await expect.poll(stored).toEqual({ cordisToolsEnabled: false })
    await expect(desk.configure('repl', { cordisToolsEnabled: true })).rejects.toThrow(/stay off.*lacks/)
    expect(stored()).toEqual({ cordisToolsEnabled: false })
  })
})
