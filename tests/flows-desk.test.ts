/** Trying another way, and putting a desk away. */
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { say, screenshot } from '../dev/driver/browser.ts'
import { listed, openFiles } from '../dev/driver/files.ts'
import { git, writeFiles } from '../dev/driver/folders.ts'
import { bash, runCode, textOf, write } from '../dev/driver/model.ts'
import { newSide, sidePanel } from '../dev/driver/side-chats.ts'
import { attachTab } from '../dev/driver/terminal-socket.ts'
import { openTerminal, plainShell, terminalButton, terminalIn } from '../dev/driver/terminal.ts'
import { until } from '../dev/driver/until.ts'
import { isRunning } from '../dev/driver/processes.ts'
import { expectAccessible } from './support/accessibility.ts'
import { setUpDesk } from './support/desk.ts'
import { cell } from './support/repl.ts'

const env = plainShell()
const desk = setUpDesk({ env })
afterAll(() => rmSync(env.HOME, { recursive: true, force: true }))

const FILES = { 'a.txt': 'one\n', '.gitignore': 'build/\n' }
const read = (folder, name) => readFileSync(join(folder, name), 'utf8')
const button = (within, name) => within.getByRole('button', { name, exact: true })
const dialog = (page) => page.getByRole('dialog').last()
const put = (name, content) => `require('node:fs').writeFileSync(${JSON.stringify(name)}, ${JSON.stringify(content)});`
const adopt = ({ id }) => desk.call('try', 'adopt', { id, preview: false })

async function finished(id) {
  const chat = desk.chat(id)
  await until("the attempt's first request", () => chat.requests().length > 0)
  await chat.idle()
  const results = chat
    .requests()
    .at(-1)!
    .messages.filter(({ role }) => role === 'tool')
  return { ...chat, own: await chat.folder(), results: results.map(textOf) }
}

async function attempt(from, instruction, steps = []) {
  desk.model.script(instruction, steps)
  return finished(/btw-\w+/.exec(await desk.api.command(from.id, `/try ${instruction}`))![0])
}

test('an attempt gets the files and variables, and is compared, discarded, restored and adopted across a crash', async () => {
  const main = await desk.newChat(desk.repo(FILES), { ptc: true })
  await cell(main, `const rows = [1, 2, 3]; ${put('draft 草稿.txt', 'uncommitted\n')}`)
  const home = await main.folder()
  const page = await desk.open({ chat: main.id, width: 1024, height: 760 })
  const bar = sidePanel(page).getByRole('region', { name: 'Attempt' })

  desk.model.script('use a table', [
    runCode(`${put('a.txt', 'table\n')} require('node:fs').mkdirSync('build'); ${put('build/out', '')} rows.push(4)`),
    runCode(put(join(home, 'a.txt'), 'escaped\n')),
    'A table it is.',
  ])
  await say(page, '/try use a table')
  await sidePanel(page).getByText('A table it is.').waitFor()
  const tried = await finished(desk.model.requests.at(-1)!.chat)
  expect(tried.results.slice(-2)).toEqual([expect.stringContaining('4'), expect.stringMatching(/EACCES|EROFS|EPERM/)])
  expect(tried.requests()[0]!.raw).toContain(`point at the main chat's folder, ${home}`)
  expect(read(tried.own, 'draft 草稿.txt')).toBe('uncommitted\n')
  expect([read(home, 'a.txt'), await cell(main, 'rows.length')]).toEqual(['one\n', expect.stringContaining('3')])
  expect(main.requests().at(-1)!.raw).not.toContain('use a table')
  await button(bar, 'Compare').waitFor()
  await screenshot(page, 'try')

  await button(bar, 'Compare').click()
  await dialog(page).getByText('table', { exact: true }).waitFor()
  expect(await dialog(page).locator('summary').count()).toBe(1)
  await expectAccessible(page)
  await button(dialog(page), 'Discard…').click()
  await dialog(page).getByText('build/').waitFor()
  await button(dialog(page), 'Discard').click()
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  expect(existsSync(tried.own)).toBe(false)

  // As a crash leaves them: one attempt whose side chat was not recorded yet, and one that never got its side chat.
  const unrecorded = await attempt(main, 'use a list')
  const orphan = await attempt(main, 'use a set')
  await desk.call('side-chat', 'close', { id: unrecorded.id })
  await desk.restart('SIGKILL', () => {
    rmSync(join(desk.home, 'devdesk/side-chats', `${orphan.id}.json`))
    for (const { own } of [unrecorded, orphan]) {
      const file = join(desk.home, 'devdesk/attempts', `${basename(own)}.json`)
      writeFileSync(file, readFileSync(file, 'utf8').replace(/,"id":"[\w-]+"/, ''))
    }
  })
  await until('the orphan to be freed', () => !existsSync(orphan.own))
  expect(await desk.call('try', 'compare', { id: unrecorded.id })).toMatchObject({ files: [] })

  await page.reload()
  await openFiles(page)
  await expect.poll(() => listed(page)).toEqual([expect.stringContaining('draft')])
  await button(page, 'Closed side chats').click()
  await page.getByRole('menuitem', { name: 'use a table' }).click()
  await until('the attempt to be restored', () => existsSync(join(tried.own, '.git')))
  await button(bar, 'Adopt').click()
  await dialog(page).getByText('Files that will change (1)').waitFor()
  await button(dialog(page), 'Adopt').click()
  await bar.getByText('Adopted').waitFor()
  expect(read(home, 'a.txt')).toBe('table\n')
  await openFiles(page)
  await expect.poll(async () => (await listed(page)).join()).toContain('a.txt')
  expect((await main.turn('What now?')).requests[0]!.raw).toMatch(/The user adopted the attempt.*a\.txt/)
})

test('attempts run beside a busy parent, cannot write to it under full access, and a conflict changes nothing', async () => {
  const main = await desk.newChat(desk.repo(FILES))
  await desk.api.command(main.id, '/permission danger-full-access')
  const busy = Promise.withResolvers<string>()
  await main.send('Keep working.', [() => busy.promise])
  await until('the parent to work', () => main.requests().length > 0)
  const home = await main.folder()
  const [first, second] = await Promise.all([
    attempt(main, 'first way', [bash('echo first > a.txt'), write(join(home, 'new.txt'), 'escaped')]),
    attempt(main, 'second way', [bash('echo second > a.txt; echo b > b.txt')]),
  ])
  busy.resolve('Done.')
  await main.idle()
  expect(first.results.at(-1)).toContain(`Use ${join(first.own, 'new.txt')} instead`)
  expect(git(home, 'status', '--porcelain')).toBe('')

  expect(await adopt(first)).toMatchObject({ done: true, files: ['a.txt'] })
  expect(await adopt(second)).toMatchObject({ done: false, conflicts: ['a.txt'] })
  expect([read(home, 'a.txt'), existsSync(join(home, 'b.txt'))]).toEqual(['first\n', false])
  writeFiles(first.own, { 'a.txt': 'first, improved\n' })
  await adopt(first)
  expect(read(home, 'a.txt')).toBe('first, improved\n')
  git(home, 'checkout', 'a.txt')
  expect(await adopt(first)).toMatchObject({ done: true, files: ['a.txt'] })

  await desk.call('side-chat', 'close', { id: second.id })
  expect(read(second.own, 'b.txt')).toBe('b\n')
  const side = await newSide(desk, main)
  await side.turn('Any idea?', ['A trie would do.'])
  expect((await attempt(side, 'do that')).requests()[0]!.raw).toContain('A trie would do.')

  const promoted = await desk.call('side-chat', 'promote', { id: first.id })
  const { kept } = await desk.call('put-away', 'putAway', { branch: basename(home) })
  expect(kept).toEqual([{ branch: basename(first.own), chats: [promoted] }])
  expect([home, second.own, first.own].map((folder) => existsSync(folder))).toEqual([false, false, true])
})

test('/try says why it cannot start, and leaves nothing behind', async () => {
  const blank = await desk.newChat(desk.repo(FILES))
  const plain = await desk.newChat(desk.folder())
  await plain.turn('Hello.')
  const records = () =>
    readdirSync(join(desk.home, 'devdesk'), { recursive: true }).filter((it) => /^(attempts|side)/.test(it))
  const before = records()
  await expect(desk.api.command(blank.id, '/try this')).rejects.toThrow('Send it a message first')
  await expect(desk.api.command(plain.id, '/try')).rejects.toThrow('Say what to try')
  await expect(desk.api.command(plain.id, '/try this')).rejects.toThrow('is not in a git repository')
  expect(records()).toEqual(before)
})

test('a desk stays put away on screen and across a restart, and comes back whole when its chat is reopened', async () => {
  const repo = desk.repo(FILES)
  const other = await desk.newChat(repo)
  await other.turn('Something else.')
  const main = await desk.newChat(repo, { ptc: true })
  const job = JSON.stringify({ command: 'sleep 601', description: 'Wait', run_in_background: true })
  const pid = /\d+/.exec(await cell(main, `const answer = 42; await tools.bash(${job}); process.pid`))![0]
  const home = await main.folder()
  writeFiles(home, { 'a.txt': 'edited\n', 'build/out.js': '' })
  await (await newSide(desk, main)).turn('A question.', ['An answer.'])
  const page = await desk.open({ chat: main.id, width: 1024, height: 760 })
  const chip = page.getByRole('region', { name: 'Worktree of this chat' })
  const terminal = await openTerminal(page)
  await terminal.enter('echo ran >> runs.txt; echo "was"here; sleep 602')
  await terminal.sees(/washere/)

  await chip.getByRole('button', { name: /^dsh-/ }).click()
  await page.getByRole('menuitem', { name: 'Put away' }).click()
  await dialog(page).getByText('build/').waitFor()
  expect(await dialog(page).innerText()).toMatch(/sleep 602[^]*sleep 601[^]*history: 1[^]*variables: \d[^]*runs\.txt/)
  await expectAccessible(page)
  await button(dialog(page), 'Put away').click()
  await page.getByText('The desk is put away').waitFor()
  await screenshot(page, 'put-away-done')
  expect([existsSync(home), isRunning(pid)]).toEqual([false, false])

  await desk.restart()
  await Promise.all([page.waitForResponse(/worktree\/call\/attend/), page.reload()])
  await button(chip, 'Restore').waitFor()
  expect(existsSync(home)).toBe(false)

  const rows = page.locator('#root').getByRole('treeitem', { name: 'Scripted chat' })
  await rows.nth(1).click()
  await chip
    .getByText(basename(await other.folder()))
    .first()
    .waitFor()
  await rows.first().click()
  await until('the files', () => existsSync(join(home, '.git')))
  await terminalButton(page).click()
  await terminalIn(page).sees(/washere[^]*\$$/)
  expect([read(home, 'a.txt'), read(home, 'runs.txt')]).toEqual(['edited\n', 'ran\n'])
  await button(page, 'Side chat').click()
  await sidePanel(page).getByText('An answer.').waitFor()
  expect(await cell(main, 'answer')).toContain('42')
  expect(main.requests().at(-1)!.raw).toContain('These ignored files were deleted: build/')
})

test('a desk that is working is not put away, and neither flow needs the terminal, Files or the REPL', async () => {
  for (const feature of ['terminal', 'files', 'repl']) await desk.configure(feature, { enabled: false })
  const main = await desk.newChat(desk.repo(FILES))
  const busy = Promise.withResolvers<string>()
  await main.send('Work on.', [() => busy.promise])
  await until('the chat to work', () => main.requests().length > 0)
  const home = await main.folder()
  const putAway = () => desk.call('put-away', 'putAway', { branch: basename(home) })
  await expect(putAway()).rejects.toMatchObject({ code: 'working' })
  busy.resolve('Done.')
  await main.idle()
  expect(await adopt(await attempt(main, 'alone', [write('c.txt', 'c')]))).toMatchObject({ files: ['c.txt'] })

  await desk.configure('side-chat', { enabled: false })
  await expect(desk.api.command(main.id, '/try this')).rejects.toThrow('no such command')
  await putAway()
  expect(existsSync(home)).toBe(false)
  expect(await main.run(bash('cat c.txt'))).toEqual(['c'])

  const [branch, fork] = [basename(home), await desk.api.forkChat(main.id)]
  expect(await putAway()).toMatchObject({ kept: [{ chats: [fork] }] })
  await desk.call('put-away', 'putAway', { branch, chat: fork })
  expect(existsSync(home)).toBe(false)
  await desk.call('worktree', 'restore', { branch })
  await expect.poll(() => desk.call('put-away', 'plan', { branch })).toMatchObject({ kept: [{ chats: [fork] }] })
})

test("putting a desk away leaves a worktree in which another chat's terminal works", async () => {
  await desk.configure('terminal', { enabled: true })
  const repo = desk.repo(FILES)
  const [owner, guest] = [await desk.newChat(repo), await desk.newChat(repo)]
  await Promise.all([owner.turn('Hello.'), guest.turn('Hello.')])
  const home = await owner.folder()
  const target = { branch: basename(home) }
  const tab = await attachTab(desk, guest.id)
  tab.type(`cd '${home}'`)
  await expect.poll(() => desk.call('put-away', 'plan', target)).toMatchObject({ kept: [{ chats: [guest.id] }] })
  await desk.call('put-away', 'putAway', target)
  tab.type('cat a.txt')
  await tab.sees('one\r\n')
})
