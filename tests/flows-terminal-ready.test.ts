/** A new worktree is ready to run: its set-up command, and its ports. */
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Page } from 'playwright-core'
import { afterAll, expect, test } from 'vitest'
import { composer, say, screenshot } from '../dev/driver/browser.ts'
import { git, writeFiles } from '../dev/driver/folders.ts'
import { bash, runCode, textOf } from '../dev/driver/model.ts'
import { isRunning } from '../dev/driver/processes.ts'
import { openTerminal, plainShell, terminalIn } from '../dev/driver/terminal.ts'
import { until } from '../dev/driver/until.ts'
import { expectAccessible } from './support/accessibility.ts'
import { setUpDesk } from './support/desk.ts'

const shell = plainShell()
const npmRoot = join(shell.HOME, 'npm cache')
const [cache, logs] = [join(npmRoot, '_cacache'), join(npmRoot, '_logs')]
writeFiles(shell.HOME, { '.npmrc': `cache=${npmRoot}\noffline=true\naudit=false\nupdate-notifier=false\n` })
/** What `npm test` passes on would override that file. */
const NPM = Object.fromEntries(Object.keys(process.env).flatMap((name) => (/^npm_/i.test(name) ? [[name]] : [])))
const desk = setUpDesk({ env: { ...shell, ...NPM, PORT: '3000' } })
afterAll(() => rmSync(shell.HOME, { recursive: true, force: true }))

const line = (page: Page) => page.getByRole('group', { name: /^(Set-up|初始化)$/ })
const click = (within, name: string) => within.getByRole('button', { name, exact: true }).click()
const heard = async (chat) =>
  (await chat.turn('Any news?')).requests
    .at(-1)
    .messages.map(textOf)
    .filter((text) => text.includes('set-up command'))
    .join('\n')
const confirm = async (chat, command: string) =>
  desk.call('ready-to-run', 'confirm', { worktree: await chat.folder(), command, name: 'Set-up' })

test('a suggested command runs only once confirmed, in the sandbox, and is asked for again when it changes', async () => {
  const repo = desk.repo({
    'package.json': JSON.stringify({ name: 'shop', version: '1.0.0', scripts: { postinstall: 'sh install.sh' } }),
    'package-lock.json': JSON.stringify({ name: 'shop', lockfileVersion: 3, packages: { '': { name: 'shop' } } }),
    'install.sh': `touch "${cache}/warm" "$HOME/escaped" "${npmRoot}/_npx"; echo "installed for $PORT" | tee installed\n`,
  })
  const first = await desk.newChat(repo)
  const folder = await first.folder()
  expect(await heard(first)).toBe('')
  await expect(desk.call('ready-to-run', 'run', { chat: first.id })).rejects.toMatchObject({ code: 'unconfirmed' })
  const page = await desk.open({ chat: first.id, width: 1024, height: 720 })
  await line(page).getByText('Set up new worktrees with npm ci').waitFor()
  await screenshot(page, 'set-up-offer')
  await click(line(page), 'Review…')
  await expect.poll(() => page.getByRole('dialog').getByRole('listitem').allInnerTexts()).toEqual([cache, logs])
  await expectAccessible(page)
  expect(existsSync(join(folder, 'installed'))).toBe(false)
  await page.keyboard.press('Enter')
  await line(page).getByText('Set up', { exact: true }).waitFor()
  expect(await (await openTerminal(page)).run('echo a shell')).toEqual(['a shell'])
  await click(line(page), 'Show output')
  await terminalIn(page).sees(/cannot touch[^]*installed for 2\d{3}0/)
  await screenshot(page, 'set-up-done')
  expect([join(cache, 'warm'), join(shell.HOME, 'escaped'), join(npmRoot, '_npx')].map(existsSync)).toEqual([
    true,
    false,
    false,
  ])
  expect(await heard(first)).toMatch(/"npm ci" is running[^]*"npm ci" has finished/)
  expect((await first.run(bash(`touch "${cache}/by-the-agent"`)))[0]).toMatch(/denied/)

  for (const place of [repo, folder]) writeFiles(place, { '.npmrc': `cache=${shell.HOME}/.ssh\n` })
  expect(await desk.call('ready-to-run', 'caches', { worktree: folder, command: 'npm ci' })).toEqual([cache, logs])

  const second = await desk.newChat(repo)
  expect((await second.turn('Start.', [bash('true')])).requests.at(-1).raw).toContain('is running')
  const installed = join(await second.folder(), 'installed')
  await until('the set-up of the second worktree', () => existsSync(installed))

  git(repo, 'mv', 'package-lock.json', 'yarn.lock')
  git(repo, 'commit', '-m', 'Use yarn')
  const third = await desk.newChat(repo)
  await third.run(bash('true'))
  const chinese = await desk.open({ chat: third.id, language: 'zh', theme: 'dark', width: 1024, height: 720 })
  await line(chinese).getByText('锁文件已变化。改用此命令初始化： yarn install --frozen-lockfile').waitFor()
  await screenshot(chinese, 'set-up-changed')
  await composer(chinese).pressSequentially('/tr')
  await chinese.getByText('在拥有独立文件副本的侧边对话中尝试另一种做法').waitFor()
  await say(chinese, '/devdesk x')
  await chinese.getByText('用法：/devdesk doctor').first().waitFor()
  await click(line(chinese), '不需要')
  await line(chinese).waitFor({ state: 'detached' })
  expect(await heard(third)).toBe('')
})

test('the agent learns of a failure, a stop, narrowed rights and a crash, and nothing runs again by itself', async () => {
  const chat = await desk.newChat(desk.repo({ '.gitignore': 'runs\nfail\n' }))
  const folder = await chat.folder()
  const runs = () => readFileSync(join(folder, 'runs'), 'utf8').length
  await confirm(chat, 'printf x >> runs; while [ ! -e fail ]; do sleep 0.1; done; rm fail; echo "no compiler"; exit 3')
  await chat.run(bash('touch fail'))
  const page = await desk.open({ chat: chat.id })
  await line(page).getByText('Set-up failed with exit status 3').waitFor()
  await expectAccessible(page)
  expect(await heard(chat)).toContain('failed with exit status 3. Its output:\n```\nno compiler\n```')

  const again = async (count: number) => {
    await click(line(page), 'Run again')
    await until('the command to start', () => runs() === count)
  }
  await again(2)
  await click(line(page), 'Show output')
  await expect.poll(() => page.getByRole('tab', { name: 'Set-up' }).count()).toBe(1)
  await screenshot(page, 'set-up-running')
  await click(line(page), 'Stop')
  await again(3)
  await desk.api.command(chat.id, '/permission read-only')
  await line(page).getByText('Set-up was stopped').waitFor()
  await click(line(page), 'Run again')
  await line(page).getByText('Set-up could not start. This chat is read-only.').waitFor()
  await desk.api.command(chat.id, '/permission workspace-write')
  await again(4)
  await desk.restart('SIGKILL')
  await line(page).getByText('Set-up was stopped').waitFor()
  expect(await heard(chat)).toMatch(/was stopped before it finished. Dependencies may be incomplete.$/)

  await desk.call('worktree', 'remove', { branch: basename(folder), force: true })
  await desk.call('worktree', 'restore', { branch: basename(folder) })
  await line(page).getByText('Not set up').waitFor()
  expect(await heard(chat)).toMatch(/Installed dependencies were not kept.$/)
  expect(existsSync(join(folder, 'runs'))).toBe(false)
})

test('an attempt is set up in its own worktree, and discarding it ends the command', async () => {
  const main = await desk.newChat(desk.repo({ '.gitignore': 'pid\n' }))
  await main.turn('Start.')
  const home = await main.folder()
  await confirm(main, `touch "${home}/escaped"; echo "$$ $PORT" > pid; exec sleep 600`)
  const [id] = /btw-\w+/.exec(await desk.api.command(main.id, '/try another way'))!
  const attempt = desk.chat(id)
  const file = join(await attempt.folder(), 'pid')
  const [pid, port] = (await until('the set-up', () => existsSync(file) && readFileSync(file, 'utf8'))).split(/\s/)
  await attempt.idle()
  expect(await heard(attempt)).toContain('is running')
  expect((await attempt.run(bash('echo $PORT')))[0]).toContain(port)
  expect(['escaped', 'pid'].filter((name) => existsSync(join(home, name)))).toEqual([])
  await desk.call('try', 'discard', { id })
  expect([isRunning(pid), existsSync(file)]).toEqual([false, false])
})

test('two chats start the same server and each reaches its own, on a port that outlives the host', async () => {
  const server = `require('http').createServer((_, out) => out.end(process.cwd())).listen(process.env.PORT, '127.0.0.1', () => console.log('up', process.env.PORT))`
  const repo = desk.repo({ 'server.cjs': server })
  const [one, two] = [await desk.newChat(repo), await desk.newChat(repo, { ptc: true })]
  const portsOf = async (chat) => /<(.*)>/.exec((await chat.run(bash('echo "<$PORT $PORT_END>"')))[0])[1]
  const [first, last] = (await portsOf(one)).split(' ').map(Number)
  expect(last).toBe(first + 9)
  const page = await desk.open({ chat: one.id })
  const terminal = await openTerminal(page)
  await terminal.enter('node server.cjs')
  await terminal.sees(new RegExp(`up ${first}`))

  const start = `await import('./server.cjs'); return process.env.PORT`
  const second = Number(/2\d{4}/.exec((await two.run(runCode(start)))[0]))
  expect(Math.abs(second - first)).toBeGreaterThan(9)
  const visit = `node -e "fetch('http://127.0.0.1:' + process.env.PORT).then((r) => r.text()).then(console.log)"`
  expect((await one.run(bash(visit)))[0]).toContain(await one.folder())
  const nested = `return await tools.bash(${JSON.stringify(bash(visit).args)})`
  expect((await two.run(runCode(nested)))[0]).toContain(await two.folder())
  expect(await page.getByRole('link', { name: `Port ${first}` }).getAttribute('href')).toBe(
    `http://localhost:${first}/`,
  )

  await confirm(one, 'true')
  await desk.call('ready-to-run', 'run', { chat: one.id })
  await line(page).getByText('Set up', { exact: true }).waitFor()
  await desk.restart()
  expect(await heard(one)).toMatch(/has finished.$/)
  expect((await two.run(runCode('return process.env.PORT')))[0]).toContain(String(second))
  await page.getByRole('tab', { name: 'Terminal 1' }).click()
  await terminal.sees(/new shell[^]*\$$/)
  expect(await terminal.run('echo $PORT')).toEqual([String(first)])
  await desk.configure('terminal', { enabled: false })
  await desk.configure('repl', { enabled: false })
  expect(await portsOf(one)).toBe(`${first} ${last}`)
  expect(await portsOf(await desk.newChat(repo, { preset: 'minimal' }))).toMatch(/^2\d{3}0 2\d{3}9$/)
  expect(await portsOf(await desk.newChat(desk.folder()))).toBe('3000 ')
  await desk.configure('worktree', { enabled: false })
  expect(await portsOf(one)).toBe('3000 ')
})
