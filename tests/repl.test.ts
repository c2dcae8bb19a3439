/** Cells, tools, edits and confinement, as the model sees them through the real DSH. */
import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { writeFiles } from '../dev/driver/folders.ts'
import { call, runCode, textOf } from '../dev/driver/model.ts'
import { cachedText, newSide } from '../dev/driver/side-chats.ts'
import cases from '../src/repl/kernel/cases.json' with { type: 'json' }
import { isRunning } from '../dev/driver/processes.ts'
import { setUpDesk } from './support/desk.ts'
import { cell, cells, startCell } from './support/repl.ts'

const desk = setUpDesk()
const ptc = (files = {}) => desk.newChat(desk.folder(files, "项目 'one'"), { ptc: true })
const edit = (old_string, new_string, more = {}) =>
  call('edit_run_code', { edits: [{ old_string, new_string }], ...more })
const UNTIL_GO = "while (!require('fs').existsSync('go')) await new Promise((r) => setTimeout(r, 10))"

describe('the language', () => {
  // Each case leaves a kernel behind.
  beforeAll(async () => {
    await desk.configure('repl', { idleSeconds: 1 })
    return () => desk.configure('repl', { idleSeconds: 900 })
  })
  test.concurrent.for(cases)('$name', async ({ cells: codes, files, expect: expected }, { expect }) => {
    const results = await cells(await ptc(files), ...codes)
    expect(results).toHaveLength(codes.length)
    for (const [index, result] of results.entries()) {
      const { match, error } = expected[index] ?? {}
      if (!match && !error) continue
      expect(result).toMatch(new RegExp(match ?? error))
      expect(result).toMatch(error ? /^Error: / : /^(?!Error: )/)
    }
  })
})

test('a later cell uses earlier variables and imports, and a cell can run twice', async () => {
  const chat = await ptc({ 'rate.ts': 'export default 2 as number\nexport type Rate = number' })
  const declare = (base) =>
    `import { basename } from 'node:path'\nimport rate from './rate.ts'\nimport type { Rate } from './rate.ts'\n` +
    `const base: Rate = ${base}\nclass Box { size = base }\nfunction twice() { return base * rate }`
  const results = await cells(
    chat,
    declare(1),
    'const helper = () => twice() + new Box().size',
    declare(10),
    "return basename('/a/b') + helper()",
  )
  expect(results.join('\n')).not.toContain('Error')
  expect(results[3]).toBe('b30')
})

test('a failed cell ruins no name, says what it kept, and names its true line', async () => {
  const results = await cells(
    await ptc(),
    'let x = missing',
    'let x = 5',
    'let x = missing',
    'x',
    "const a = 1\nthrow new Error('midway')\nconst b = 2",
    "import os from 'node:os'\ninterface A {\n  n: number\n}\ntype B = A\nfunction fail(): B {\n  throw new Error('deep')\n}",
    'fail()',
  )
  expect(results[3]).toBe('5')
  expect(results[4]).toMatch(/^Error: [^]*midway[^]*kept: a\.\nNot initialised: b\./)
  expect(results[6]).toMatch(/cell.?6\D+7\b/)
  expect(results[6]).not.toMatch(/kernel|node:internal/)
})

test('an edited file and a package that appears later import without a restart', async () => {
  const chat = await ptc({ 'value.js': 'export const value = 1' })
  const imports = ["import { value } from './value.js'", "import late from 'late'"]
  const [, , failed] = await cells(chat, 'const kept = 7', ...imports)
  expect(failed).toMatch(/^Error: [^]*late/)
  writeFiles(await chat.folder(), {
    'value.js': 'export const value = 22',
    'node_modules/late/index.js': 'module.exports = 3',
  })
  expect((await cells(chat, ...imports, '[kept, value, late].join()'))[2]).toBe('7,22,3')
})

test("a timer's error is told once, against its cell, and costs no state", async () => {
  const results = await cells(
    await ptc(),
    "const kept = 1; let go\nconst timer = setInterval(() => { if (go) { clearInterval(timer); go(); throw new Error('late') } }, 1)",
    'await new Promise((resolve) => (go = resolve)); await new Promise((resolve) => setTimeout(resolve, 20))',
    'process.exit(1)',
    'kept',
  )
  expect(results.join('\n').match(/Error: late\b/g)).toHaveLength(1)
  expect(results[1]).toMatch(/cell.?1\b/i)
  expect(results[3]).toBe('1')
})

test('tools work from earlier helpers, need no arguments object, and are logged', async () => {
  const chat = await ptc({ 'a.txt': 'alpha' })
  const results = await cells(
    chat,
    'const first = async (file_path) => (await tools.read({ file_path })).lines[0].text',
    "return await first('a.txt')",
    "await tools.create_goal({ objective: 'Ship it' }); const { goal } = await tools.get_goal()\n" +
      "await tools.update_goal({ goal_id: goal.id, revision: goal.revision, action: 'complete' }); return goal.objective",
    "try { await first('absent') } catch (error) { return [error instanceof ToolCallError, error.toolName].join() }",
    "return JSON.stringify([repl.tools('read'), repl.bindings()])",
  )
  expect(results.slice(1, 4)).toEqual(['alpha', 'Ship it', 'true,read'])
  expect(results[4]).toMatch(/file_path[^]*"first"/)
  const logged = (await desk.api.log(chat.id)).filter(({ type }) => type === 'tool/code-dispatch')
  expect(logged.map(({ data }) => data.name)).toEqual(['read', 'create_goal', 'get_goal', 'update_goal', 'read'])
})

test('a direct call of a native tool becomes a cell', async () => {
  const chat = await ptc({ 'a.txt': 'alpha' })
  const { results, requests } = await chat.turn('Read it.', [call('read', { file_path: 'a.txt' }), call('nonsense')])
  expect(results[0]).toContain('alpha')
  expect(results[1]).toMatch(/^Error: unknown tool/)
  const calls = requests.at(-1).messages.flatMap(({ tool_calls = [] }) => tool_calls)
  expect(calls.map((each) => each.function.name)).toEqual(['run_code', 'nonsense'])
})

test('an edit reruns the latest cell, and a refused one runs nothing', async () => {
  const results = await (
    await ptc()
  ).run(
    edit('a', 'b'),
    runCode('let runs = 0'),
    runCode('runs++\nreturn runs + typo + typo'),
    edit('typo', '10'),
    edit('absent', '10'),
    edit('runs +', '', { expected_target_call_seq: 1 }),
    call('edit_run_code', { edits: [{ pattern: 't\\w+o', flags: 'g', replacement: '10' }] }),
    edit('10 + 10', '100'),
  )
  expect(results[0]).toMatch(/^Error: Nothing ran.*no cell/)
  expect(results[3]).toMatch(/^Error: Nothing ran.*more than once/)
  expect(results[4]).toMatch(/^Error: Nothing ran.*not in the latest cell/)
  expect(results[5]).toMatch(/^Error: Nothing ran.*stale/)
  expect(results.slice(6)).toEqual(['22', '103'])
})

test('a missing closing token comes with the call that adds it, which works once', async () => {
  let offered
  const applyOffer = ({ messages }) => {
    offered ??= JSON.parse(/^edit_run_code\((.*)\)$/m.exec(textOf(messages.findLast(({ role }) => role === 'tool')))[1])
    return call('edit_run_code', offered)
  }
  const results = await (
    await ptc()
  ).run(runCode('for (const n of [1, 2]) {\n  console.log(n * 111) // each'), applyOffer, applyOffer)
  expect(results[0]).not.toContain('222')
  expect(offered.expected_target_call_seq).toBeTypeOf('number')
  expect(results[1]).toBe('111\n222')
  expect(results[2]).toMatch(/stale/)
})

test('Stop ends a wait and a busy loop, keeps the variables, and lets no tool run afterwards', async () => {
  const chat = await ptc()
  await cell(chat, 'const kept = process.pid')
  const late = "await tools.write({ file_path: 'late.txt', content: '' })"
  for (const code of [
    `let wake; await new Promise((resolve) => (wake = resolve)); ${late}`,
    'await 0; while (true) {}',
  ]) {
    const { result } = await startCell(chat, code)
    await desk.api.cancel(chat.id)
    expect(await result()).toMatch(/stopped.*variables are kept/)
  }
  expect(await cell(chat, 'wake(); await new Promise((r) => setTimeout(r, 100)); kept === process.pid')).toMatch(/true/)
  expect(existsSync(join(await chat.folder(), 'late.txt'))).toBe(false)
})

test('Stop ends a blocking child, and a child that reads its input does not hang', async () => {
  const chat = await ptc()
  const folder = await chat.folder()
  await cell(chat, "import { execSync } from 'node:child_process'\nconst kept = 41")
  const { result } = await startCell(chat, "execSync('echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600')")
  await expect.poll(() => existsSync(join(folder, 'pid'))).toBe(true)
  await desk.api.cancel(chat.id)
  expect(await result()).toMatch(/variables are kept|restored from the last snapshot/)
  await expect.poll(() => isRunning(readFileSync(join(folder, 'pid'), 'utf8'))).toBe(false)
  expect(await cell(chat, "execSync('cat', { stdio: 'inherit' }); kept + 1")).toMatch(/42$/)
})

test('limits apply live, keep the variables, and leave a running cell alone', async ({ onTestFinished }) => {
  onTestFinished(async () => {
    await desk.configure('repl', { timeoutSeconds: 120, outputChars: 30_000 })
  })
  const [chat, slow] = [await ptc(), await ptc()]
  await cell(chat, 'const kept = 1')
  const running = await startCell(slow, `${UNTIL_GO}\nreturn 'finished'`)
  await desk.configure('repl', { timeoutSeconds: 1, outputChars: 1000 })
  const [hung, flood, after] = await cells(
    chat,
    "console.log('partial'); await new Promise(() => {})",
    'for (let n = 0; n < 2000; n++) console.log(`line ${n}`)',
    'kept',
  )
  expect(hung).toMatch(/^Error: .*time limit of 1 s[^]*partial/)
  expect(flood).toMatch(/^line 0\n[^]{500,1300}line 1999$/)
  expect(after).toBe('1')
  writeFiles(await slow.folder(), { go: '' })
  expect(await running.result()).toBe('finished')
})

test('a cell has the rights of its chat, at once, and no credentials', async () => {
  const chat = await ptc()
  const [folder, outside] = [await chat.folder(), desk.folder()]
  const writable = `${JSON.stringify([folder, outside])}.map((folder) => { try { return !!fs.mkdtempSync(folder + '/') } catch { return false } }).join()`
  const [, rights, environment, pid] = await cells(
    chat,
    "import fs from 'node:fs'\nconst kept = 5\nvoid setInterval(() => fs.appendFileSync('ticks', '.'), 5)",
    writable,
    'Object.keys(process.env).join()',
    'process.pid',
  )
  expect(rights).toBe('true,false')
  expect(environment).toContain('PATH')
  expect(environment).not.toMatch(/KEY|DSH_HOME/)

  await desk.api.command(chat.id, '/permission read-only')
  await expect.poll(() => isRunning(pid)).toBe(false)
  const ticks = statSync(join(folder, 'ticks')).size
  expect(await cell(chat, `kept + ' ' + ${writable}`)).toMatch(/permission changed.*\n5 false,false$/)
  await desk.api.command(chat.id, '/permission danger-full-access')
  expect(await cell(chat, `kept + ' ' + ${writable}`)).toMatch(/\n5 true,true$/)
  expect(statSync(join(folder, 'ticks')).size).toBe(ticks)
})

test('a subagent has variables of its own, and its kernel ends with it', async () => {
  const chat = await ptc()
  const report = ({ messages }) => textOf(messages.at(-1))
  desk.model.script('Look around.', [runCode('`${typeof secret}:${process.pid}:`'), report])
  const answer = await cell(
    chat,
    "const secret = 1\nreturn JSON.stringify(await tools.subagent({ description: 'Look', prompt: 'Look around.', run_in_background: false }))",
  )
  const [, pid] = /undefined:(\d+):/.exec(answer)
  await expect.poll(() => isRunning(pid)).toBe(false)
})

test("a side chat opened during a cell has its parent's prompt, and its variables from before that cell", async () => {
  const chat = await ptc()
  await cell(chat, 'const list = [1]')
  const running = await startCell(chat, `list.push(2)\n${UNTIL_GO}\nreturn list.join()`)
  const { requests, results } = await (await newSide(desk, chat)).turn('Aside.', [runCode('list.push(3); list.join()')])
  expect(cachedText(requests[0]).startsWith(cachedText(chat.requests().at(-1)))).toBe(true)
  expect(results[0]).toMatch(/copy of the parent.*\n1,3$/)
  writeFiles(await chat.folder(), { go: '' })
  expect(await running.result()).toBe('1,2')
})

test('switching it off gives stock at once, and on again finds the variables', async () => {
  const chat = await ptc()
  const prompt = ({ requests: [{ messages, tools }] }) => JSON.stringify([messages[0], tools])
  const on = await chat.turn('One.', [runCode('const kept = new Map([[1, 2n]]); process.pid')])
  await desk.configure('repl', { enabled: false })
  expect(isRunning(on.results[0])).toBe(false)
  const off = await chat.turn('Two.', [runCode('return typeof kept')])
  await desk.configure('repl', { enabled: true })
  expect(off.results).toEqual(['undefined'])
  expect(prompt(off)).not.toContain('edit_run_code')
  expect(prompt(on)).not.toMatch(/erasable|is the only tool/)
  expect(Buffer.byteLength(prompt(on)) - Buffer.byteLength(prompt(off))).toBeLessThanOrEqual(1500)
  const again = await chat.turn('Three.', [runCode('kept')])
  expect(again.results[0]).toMatch(/Map\(1\) \{ 1 => 2n \}$/)
  expect(prompt(again)).toBe(prompt(on))
})
