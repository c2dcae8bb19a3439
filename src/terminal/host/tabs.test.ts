import { cpSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { until } from '../../../dev/driver/until.ts'
import { isRunning } from '../../../dev/driver/processes.ts'
import { ROOT } from '../../../dev/paths.js'
import { setUpTerminals, shows } from '../../../tests/support/terminals.ts'
import { openArchive } from './archive.ts'
import { Screen } from './screen.ts'

const chat = 'chat'

test('a program runs with contributed variables, is watched, and its exit is awaited', async () => {
  const { terminals, scope, folder, used } = await setUpTerminals()
  terminals.addEnvironment(scope, async (id) => ({ PORT: `4000-${id}` }))
  const script = 'read x; echo "$PORT $OWN $x $PWD"; stty size; exit 3'
  const size = { cols: 300, rows: 9 }
  const tab = await terminals.open({ chat, argv: ['sh', '-c', script], env: { OWN: 'own' }, name: 'Set-up', size })
  let watched = ''
  tab.watch(scope, (output) => (watched += output))
  expect(await terminals.jobs(chat)).toEqual([{ tab: tab.info.id, command: 'Set-up' }])
  expect([...used]).toEqual([{ folder }])
  tab.write('你好\r')
  expect(await tab.exited).toEqual({ exitCode: 3, signal: null })
  expect(await tab.text()).toBe(`你好\n4000-chat own 你好 ${folder}\n9 300`)
  expect(watched).toBe(tab.read())
  expect([...used]).toEqual([])
  expect(() => tab.write('x')).toThrow('Nothing is running')
})

test('a program that closes its terminal before it ends keeps its own status, and can still be interrupted', async () => {
  const { terminals } = await setUpTerminals()
  const open = (rest) => terminals.open({ chat, argv: ['sh', '-c', `echo closing; exec <&- >&- 2>&-; ${rest}`] })
  const [brief, long] = await Promise.all([open('sleep 0.3; exit 3'), open('exec sleep 100')])
  expect([await brief.exited, await brief.text()]).toEqual([{ exitCode: 3, signal: null }, 'closing'])
  await shows(long, /closing/)
  await long.signal('SIGINT')
  expect((await long.exited).signal).toBe('SIGINT')
})

test('a chat with no folder gets the home folder, and what cannot start says why and leaves no tab', async () => {
  const { terminals, home } = await setUpTerminals()
  expect((await terminals.open({ chat: 'homeless' })).info.cwd).toBe(home)
  await expect(terminals.open({ chat, argv: ['no-such-program'] })).rejects.toThrow(/no-such-program.*not found/)
  await expect(terminals.open({ chat, cwd: join(home, 'gone') })).rejects.toThrow(/gone does not exist/)
  expect(await terminals.tabs(chat)).toEqual([])
})

test('an idle shell has no jobs; background, foreground and built-in ones are listed', async () => {
  const { terminals } = await setUpTerminals()
  const tab = await terminals.open({ chat })
  const commands = async () => (await terminals.jobs(chat)).map(({ command }) => command)
  await shows(tab, /\$$/)
  expect(await commands()).toEqual([])
  await expect(tab.signal('SIGKILL')).rejects.toThrow('would hit the shell')
  tab.write('read answer\r')
  await expect.poll(commands, { timeout: 20_000 }).toEqual(['read answer'])
  tab.write('\rsleep 100 & sleep 200\r')
  await expect.poll(commands, { timeout: 20_000 }).toEqual(['sleep 100', 'sleep 200'])
})

test('stopping keeps history and folder, ends the tree, and runs nothing again', async () => {
  const { terminals, scope, start, folder, store } = await setUpTerminals()
  const tab = await terminals.open({ chat })
  tab.write('cd sub*; echo ran >> log; seq 5000; nohup sleep 100 >/dev/null 2>&1 & echo "job $!"\r')
  const [, job] = await shows(tab, /^job (\d+)\n\$$/m)
  await terminals.stop(chat)
  expect([tab.info.status.kind, isRunning(tab.info.pid), isRunning(Number(job))]).toEqual(['stopped', false, false])
  await scope.close()
  const histories = join(store.root, 'terminal-history')
  expect(statSync(join(histories, readdirSync(histories)[0])).mode & 0o777).toBe(0o600)

  const again = start()
  const [stored] = await again.terminals.tabs(chat)
  expect(await stored.text()).toMatch(/^1\n2\n[^]*\n5000\n/m)
  await again.calls.restart({ chat, id: tab.info.id })
  expect(stored.info).toMatchObject({ restored: true, cwd: join(folder, 'sub 100%41'), status: { kind: 'running' } })
  stored.write('wc -l < log\r')
  await shows(stored, /5000\n[^]*This is a new shell[^]*\n *1\n\$$/)

  await again.terminals.stop(chat)
  rmSync(join(folder, 'sub 100%41'), { recursive: true })
  await again.calls.restart({ chat, id: tab.info.id })
  expect(stored.info.cwd).toBe(folder)
  await stored.close()
  await again.scope.close()
  expect([...readdirSync(histories), ...readdirSync(join(store.root, 'terminal-tabs'))]).toEqual([])
})

test('a tab that is still starting when the feature stops leaves no process', async () => {
  const { terminals, scope } = await setUpTerminals()
  await terminals.tabs(chat)
  const entered = Promise.withResolvers<void>()
  terminals.addEnvironment(scope, () => (entered.resolve(), {}))
  const opening = terminals.open({ chat })
  await entered.promise
  await scope.close()
  expect(isRunning((await opening).info.pid)).toBe(false)
})

test('a shell without integration still has its folder followed', async ({ skip }) => {
  skip(process.platform !== 'linux', 'Only Linux tells a process’s folder.')
  const { terminals, home } = await setUpTerminals('/bin/sh', {})
  const tab = await terminals.open({ chat })
  tab.write('cd\r')
  await until('the folder', () => tab.info.cwd === home)
  expect(tab.info.outside).toBe(true)
})

test('a chat has a limit of tabs, and a split one of panes', async () => {
  const { terminals } = await setUpTerminals()
  const open = (beside?: string) => terminals.open({ chat, argv: ['true'], beside })
  const { id } = (await open()).info
  const other = await open()
  for (let panes = 1; panes < 4; panes++) await open(id)
  expect((await terminals.tabs(chat)).at(-1)).toBe(other)
  await expect(open(id)).rejects.toThrow('limit of 4')
  const results = await Promise.allSettled(Array.from({ length: 30 }, () => open()))
  expect(results.filter(({ status }) => status === 'rejected')).toHaveLength(3)
})

test('pruning drops the oldest histories first', async () => {
  const { store } = await setUpTerminals()
  const { histories, prune } = openArchive(store, () => {})
  for (const [age, id] of ['new', 'middle', 'old'].entries()) {
    await histories.put(id, { cols: 80, rows: 24, screen: Buffer.alloc(1000) })
    utimesSync(join(store.root, 'terminal-history', `${id}.v1`), 100 - age, 100 - age)
  }
  await prune(2500)
  expect(readdirSync(join(store.root, 'terminal-history'))).toEqual(['middle.v1', 'new.v1'])
})

test('a tab that 0.1.0 stored opens whole', async () => {
  const { terminals, store, calls } = await setUpTerminals()
  cpSync(join(ROOT, 'tests/fixtures/stored/0.1.0'), store.root, { recursive: true })
  const [tab] = await terminals.tabs(chat)
  expect(tab.info).toMatchObject({ name: 'Build', shell: 'bash', cwd: '/' })
  const screen = new Screen({ cols: 40, rows: 6 }, {})
  screen.write((await openArchive(store, expect.unreachable).histories.get(tab.info.id)).screen)
  expect(screen.commands.all.map((each) => [each.exitCode, screen.commands.output(each)])).toEqual([
    [1, '目录 😀\n1\n2\n3\n4\n5\n6\n7'],
  ])
  await calls.restart({ chat, id: tab.info.id })
  expect(await tab.text()).toMatch(/seq 7; false\n目录 😀\n1\n[^]*7\n\$ \n── History restored/)
})

test('an unreadable history is reported and kept', async () => {
  const { store } = await setUpTerminals()
  const problems: unknown[] = []
  const folder = await store.folder('terminal-history')
  writeFileSync(join(folder, 'tab.v1'), 'not a header')
  expect(await openArchive(store, (problem) => problems.push(problem)).histories.get('tab')).toBeUndefined()
  expect(problems).toEqual([expect.stringMatching(/tab\.v1 is unreadable/)])
  expect(readdirSync(folder)).toEqual([expect.stringMatching(/\.unreadable$/)])
})
