/** The terminal joined to the chat: asking about a failure, opening a path, and sharing a tab with the agent. */
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { afterAll, expect, test } from 'vitest'
import { composer, screenshot } from '../dev/driver/browser.ts'
import { viewer } from '../dev/driver/files.ts'
import { startHost } from '../dev/driver/host.ts'
import { call, textOf } from '../dev/driver/model.ts'
import { newSide, sideComposer } from '../dev/driver/side-chats.ts'
import { openTerminal, plainShell } from '../dev/driver/terminal.ts'
import { until } from '../dev/driver/until.ts'
import { expectAccessible } from './support/accessibility.ts'
import { setUpDesk } from './support/desk.ts'

const shell = plainShell()
const desk = setUpDesk({ env: shell })
afterAll(() => rmSync(shell.HOME, { recursive: true, force: true }))

const choose = (page: Page, name: string) => page.getByRole('menuitem', { name }).click()
const tab = (page: Page, number: number) => page.getByRole('tab', { name: `Terminal ${number}` })
const read = (args = {}) => call('read_terminal', args)
const type = (text: string) => call('type_in_terminal', { tab: 1, text })

async function toggleSharing(page: Page, number: number, shared = true) {
  await tab(page, number).click({ button: 'right' })
  await choose(page, shared ? 'Share with agent' : 'Stop sharing')
  await tab(page, number)
    .getByRole('img', { name: 'Shared with the agent' })
    .waitFor({ state: shared ? 'visible' : 'detached' })
}

async function begin(files = {}) {
  const folder = desk.folder(files)
  const chat = await desk.newChat(folder)
  await chat.turn('Hello.')
  const page = await desk.open({ chat: chat.id, width: 1280, height: 800 })
  return { folder, chat, page, terminal: await openTerminal(page) }
}

test('a failure from before a restart becomes a draft for either chat, and its path opens at its line', async () => {
  const { folder, chat, page, terminal } = await begin({
    'my app/总计.ts': Array.from({ length: 400 }, (_, index) => `const line${index + 1} = 0\n`).join(''),
    'check.sh': `seq 3000; printf '\\033[31mat my app/总计.ts:300:7\\033[m\\n'; exit 2\n`,
  })
  await terminal.enter('sh check.sh')
  await terminal.sees(/300:7\n\$$/)
  await desk.restart()
  await terminal.sees(/new shell[^]*\$$/)

  const mark = page.getByRole('button', { name: /sh check\.sh/ })
  const openMenu = async () => {
    await terminal.element.evaluate(({ xterm }) => xterm.scrollToTop())
    await mark.click()
  }
  await composer(page).fill('Why?')
  await openMenu()
  await expectAccessible(page)
  await choose(page, 'Send to agent')
  await expect.poll(() => composer(page).inputValue()).toContain('300:7')
  const draft = await composer(page).inputValue()
  expect(draft).toContain(`Why?\n\nThis command failed in my terminal with exit status 2.\nFolder: ${folder}\n`)
  expect(draft).toMatch(
    /```\n\$ sh check.sh\n1\n2\n[^]*\[… \d+ lines left out]\n[^]*3000\nat my app\/总计.ts:300:7\n```/,
  )
  expect(draft.length).toBeLessThan(8500)
  await screenshot(page, 'failure-draft')
  await composer(page).fill('')
  await openMenu()
  await choose(page, 'Ask in side chat')
  await expect.poll(() => sideComposer(page).inputValue()).toContain(draft.slice('Why?\n\n'.length).trim())
  expect(chat.requests()).toHaveLength(1)
  await sideComposer(page).press('Enter')
  await until('the question', () => desk.model.requests.at(-1).raw.includes('exit status 2'))

  await terminal.enter('clear; sh check.sh | tail -n 1')
  await terminal.sees(/^at my app.*\n\$$/)
  await terminal.element.evaluate(({ xterm }) => xterm.select(3, 0, 6))
  await terminal.element.click({ button: 'right' })
  await choose(page, 'Send to agent')
  await expect.poll(() => composer(page).inputValue()).toContain('```\nmy app\n```')
  await composer(page).fill('')
  await terminal.element.evaluate(({ xterm }) => xterm.clearSelection())
  await terminal.pointAt(4, 0)
  await terminal.element.locator('.xterm-cursor-pointer').waitFor()
  await page.mouse.down()
  await page.mouse.up()
  await viewer(page).getByText('line300').waitFor()
  await expectAccessible(page)

  await desk.configure('side-chat', { enabled: false })
  await page.getByRole('button', { name: 'Side chat', exact: true }).waitFor({ state: 'detached' })
  await terminal.enter('false')
  await page.getByRole('button', { name: /false/ }).first().click()
  await page.getByRole('menuitem', { name: 'Send to agent' }).waitFor()
  expect(await page.getByRole('menuitem', { name: 'Ask in side chat' }).count()).toBe(0)
  await desk.configure('side-chat', { enabled: true })
})

test('the agent lists, reads and waits on shared tabs, sees no other, and keeps its prompt', async () => {
  const { folder, chat, page, terminal } = await begin()
  await terminal.run('ls no-such-file')
  for (const number of [2, 3]) {
    await page.getByRole('button', { name: 'New terminal' }).click()
    await tab(page, number).waitFor()
    await terminal.sees(/^\$$/)
    await terminal.run(`echo only-in-${number}`)
  }
  expect(await chat.run(read(), read({ tab: 1 }))).toEqual(Array(2).fill(expect.stringContaining('shared no terminal')))
  await toggleSharing(page, 1)
  await toggleSharing(page, 3)
  await tab(page, 3).click()
  await expectAccessible(page)
  const [list, hidden, secret, absent] = await chat.run(read(), read({ tab: 1 }), read({ tab: 2 }), read({ tab: 9 }))
  expect(list).toBe(`tab 1: bash, in ${folder}\ntab 3: bash, in ${folder}`)
  expect(hidden).toMatch(/no-such-file.*No such file/)
  expect(secret).toBe(absent)
  const [before, after] = [chat.requests()[0], chat.requests().at(-1)]
  expect([after.tools, after.messages[0]]).toEqual([before.tools, before.messages[0]])
  expect(after.raw).toContain('The user shared terminal tab 3.')
  expect(after.raw).not.toContain('only-in-2')
  expect((await (await desk.newChat(folder)).run(read()))[0]).toContain('shared no terminal')
  expect((await (await newSide(desk, chat)).run(read()))[0]).toBe(list)

  await terminal.run(`echo ${'a'.repeat(60)}b`)
  const endless = chat.run(read({ tab: 3, wait_for: '^(a+)+$' }), read({ tab: 3, wait_for: '(' }))
  expect(await terminal.run('echo alive')).toEqual(['alive'])
  expect(await endless).toEqual([
    expect.stringContaining('simpler pattern'),
    expect.stringContaining('Invalid regular'),
  ])
  expect((await chat.run(read({ tab: 3 }), read({ tab: 3, wait_for: 'alive', seconds: 0 })))[1]).toMatch(/^No match/)
  const waiting = chat.run(read({ tab: 3, wait_for: '^ready on \\d+$' }))
  await terminal.enter(`printf 'ready \\033[1mon'; sleep 0.3; echo " $((40 + 2))"; seq 20000`)
  expect((await waiting)[0]).toMatch(/^Matched: ready on 42\n/)

  await desk.restart()
  expect((await chat.run(read({ tab: 1 })))[0]).toMatch(/stopped, history only[^]*No such file/)
  await terminal.sees(/new shell[^]*\$$/)
  const sent = chat.requests().length
  const cutOff = chat.run(read({ tab: 3, wait_for: 'never' }))
  await until('the wait', () => chat.requests().length > sent)
  await toggleSharing(page, 3, false)
  expect((await cutOff)[0]).toMatch(/no longer shared|Choose one of/)
  expect(await chat.run(read())).toEqual([expect.stringMatching(/^tab 1: [^\n]*$/)])
})

test('the agent types only what the user approves, into the program that they approved it for', async () => {
  const { folder, chat, page, terminal } = await begin()
  await toggleSharing(page, 1)
  const ask = 'read -p "Name? " x; echo "$x" >> answers'
  async function offer(text: string, answer: string, meanwhile = async () => {}) {
    const results = chat.run(type(text))
    await page.getByRole('button', { name: answer }).waitFor()
    await meanwhile()
    await page.getByRole('button', { name: answer }).click()
    return (await results)[0]
  }
  await terminal.enter(ask)
  await terminal.sees(/^Name\?$/m)
  expect(await offer('refused\n', 'Reject')).toContain('did not approve')
  const approved = await offer('Ada\n', 'Allow once', async () => {
    await page
      .getByText('Type "Ada\\n" into terminal 1, which is outside the sandbox. Its last line is "Name?".')
      .waitFor()
    await screenshot(page, 'shared-approval')
  })
  expect(approved).toContain('Name? Ada')
  await terminal.sees(/Ada\n\$$/)

  await terminal.enter(ask)
  await terminal.sees(/^Name\?$/m)
  const late = await offer('touch stray\n', 'Allow once', async () => {
    await terminal.enter('Grace')
    await terminal.sees(/Grace\n\$$/)
  })
  expect(late).toContain('changed while the user was asked')
  expect(readFileSync(join(folder, 'answers'), 'utf8')).toBe('Ada\nGrace\n')
  expect(existsSync(join(folder, 'stray'))).toBe(false)

  await terminal.enter('read -p "Go on? " x; read -p "Erase all? " x; echo "erase: $x"')
  await terminal.sees(/^Go on\?$/m)
  const forAnother = await offer('y\n', 'Allow once', async () => {
    await terminal.enter('y')
    await terminal.sees(/^Erase all\?$/m)
  })
  expect(forAnother).toContain('changed while the user was asked')
  await terminal.enter('n')
  await terminal.sees(/erase: n\n\$$/)

  await desk.api.command(chat.id, '/permission danger-full-access')
  const [, built, , failed, , interrupted] = await chat.run(
    type('sleep 0.6; echo BUILT\n'),
    read({ tab: 1, wait_for: 'BUILT' }),
    type('sleep 2; false && echo BUILT\n'),
    read({ tab: 1, wait_for: 'BUILT', seconds: 10 }),
    type('sleep 600\n'),
    type('\x03'),
  )
  expect(built).toMatch(/^Matched: BUILT\n/)
  expect(failed).toMatch(/^No match/)
  expect(interrupted).toContain('^C')
})

test('the whole plugin adds at most 2,500 bytes to a standard request', async () => {
  const stock = await startHost({ stock: true, env: shell })
  const repo = desk.repo()
  const first = async (host) => (await (await host.newChat(repo)).turn('Hello.')).requests[0]
  const [plain, ours] = await Promise.all([first(stock).finally(() => stock.close()), first(desk)])
  const size = (value) => Buffer.byteLength(typeof value === 'string' ? value : JSON.stringify(value))
  const terminalTools = ours.tools.filter((tool) => tool.function.name.endsWith('_terminal'))
  const ports = /Run servers on .*/.exec(textOf(ours.messages[0]))[0]
  expect(terminalTools).toHaveLength(2)
  expect(textOf(ours.messages[0])).toContain('git worktree')
  expect(size(terminalTools) + size(ports)).toBeLessThanOrEqual(900)
  expect(size(ours.raw) - size(plain.raw)).toBeLessThanOrEqual(2500)
})
