/** The dock as a user works it: tabs, keys, the clipboard, marks and signals. */
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { afterAll, expect, test } from 'vitest'
import { composer, say, screenshot } from '../dev/driver/browser.ts'
import { bash, call } from '../dev/driver/model.ts'
import { openTerminal, plainShell, terminalButton, terminalIn } from '../dev/driver/terminal.ts'
import { isRunning } from '../dev/driver/processes.ts'
import { expectAccessible } from './support/accessibility.ts'
import { setUpDesk } from './support/desk.ts'

const env = plainShell()
const desk = setUpDesk({ env })
afterAll(() => rmSync(env.HOME, { recursive: true, force: true }))

const dock = (page: Page) => page.locator('.dd-dock')
const press = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true }).click()
const choose = (page: Page, name: string | RegExp) => page.getByRole('menuitem', { name, exact: true }).click()
const tabs = (page: Page) => dock(page).getByRole('tab').allInnerTexts()
const clipboard = (page: Page) => page.evaluate(() => navigator.clipboard.readText())
const setClipboard = (page: Page, text: string) => page.evaluate((value) => navigator.clipboard.writeText(value), text)
const JOB = `sh -c 'echo "job $$"; exec sleep 100'`

test('a shell opens in a blank chat’s worktree, and stays through a question and an approval', async () => {
  const project = desk.repo()
  const chat = await desk.newChat(project)
  const page = await desk.open({ chat: chat.id, width: 1024, height: 720 })
  const terminal = await openTerminal(page)
  const folder = await chat.folder()
  expect(folder).not.toBe(project)
  const size = await terminal.element.evaluate(({ xterm }) => `${xterm.rows} ${xterm.cols}`)
  const [pid, ...facts] = await terminal.run('echo $$; ls; stty size; echo $TERM $COLORTERM; env | grep -c _API_KEY')
  expect(facts).toEqual(['README.md', size, 'xterm-256color truecolor', '0'])
  expect((await terminal.run('pwd')).join('')).toBe(folder)
  expect((await dock(page).boundingBox())!.y).toBeGreaterThan((await composer(page).boundingBox())!.y)
  await screenshot(page, 'terminal-blank-chat')

  const held = Promise.withResolvers<string>()
  desk.model.script('Deploy.', [
    call('ask_user_question', { questions: [{ id: 'a', question: 'Which region?' }] }),
    call('bash', { ...bash('true').args, sandbox_permissions: 'danger-full-access', justification: 'Deploy' }),
    () => held.promise,
  ])
  await say(page, 'Deploy.')
  await page.getByText('Which region?').first().waitFor()
  expect(await terminal.run('echo $$')).toEqual([pid])
  const answer = page.locator('#root [data-composer-seat]').getByRole('textbox')
  await answer.fill('eu')
  await answer.press('Enter')
  await page.getByRole('button', { name: 'Allow once' }).waitFor()
  await terminal.enter('cd /; read -n 1')
  await dock(page)
    .getByRole('button', { name: /read -n 1/ })
    .waitFor()
  await page.keyboard.press('Escape')
  await dock(page).getByText('Outside the chat’s folder').waitFor()
  await press(page, 'Allow once')

  // Closing the last tab in the middle of a turn ends only the shell.
  await composer(page).fill('my draft')
  await terminal.sees(/\$$/)
  await dock(page).locator('.dd-tab-close').click()
  await dock(page).waitFor({ state: 'detached' })
  await expect.poll(() => isRunning(Number(pid))).toBe(false)
  held.resolve('Deployed.')
  await page.getByText('Deployed.').waitFor()
  expect(await composer(page).inputValue()).toBe('my draft')
  await openTerminal(page)
  expect(await terminal.rows()).toEqual(['$'])
})

test('tabs are added, renamed, split, signalled, hidden and ended', async () => {
  const chat = await desk.newChat(desk.folder())
  const page = await desk.open({ chat: chat.id })
  const terminal = await openTerminal(page)
  await dock(page).getByText('bash', { exact: true }).waitFor()
  await terminal.enter(JOB)
  const job = Number((await terminal.sees(/^job (\d+)/m))[1])

  await press(page, 'New terminal')
  await expect.poll(() => tabs(page)).toEqual(['Terminal 1', 'Terminal 2'])
  await page.keyboard.type('cd /usr\n')
  await terminal.sees(/cd \/usr\n\$$/)
  await page.keyboard.press('Control+Shift+Period')
  await page.keyboard.press('F2')
  await page.getByRole('textbox', { name: 'Name' }).fill('<b>构建</b>')
  await page.keyboard.press('Enter')
  await press(page, 'Split terminal')
  await expect.poll(() => tabs(page)).toEqual(['Terminal 1', '<b>构建</b>', 'Terminal 3'])
  const right = terminalIn(page, 1)
  expect(await right.run('pwd')).toEqual(['/usr'])
  expect((await right.element.boundingBox())!.x).toBeGreaterThan((await terminal.element.boundingBox())!.x + 300)

  for (const [signal, status] of Object.entries({
    SIGINT: 130,
    SIGTERM: 143,
    SIGKILL: 137,
    SIGHUP: 129,
    SIGTSTP: 148,
  })) {
    await right.enter(`sh -c 'echo ${signal}; exec sleep 100'`)
    await right.sees(new RegExp(`^${signal}$`, 'm'))
    await press(page, 'Terminal actions')
    await choose(page, new RegExp(signal))
    await dock(page)
      .getByRole('button', { name: `Exit ${status}`, exact: true })
      .waitFor()
  }
  await press(page, 'Terminal actions')
  await choose(page, 'End process tree')
  await dock(page)
    .getByText(/^(Ended by|Exited with)/)
    .waitFor()
  await press(page, 'Start a new shell')
  await right.sees(/SIGTSTP[^]*new shell[^]*\$$/)
  await right.enter('exit 3')
  await dock(page).getByText('Exited with status 3').waitFor()
  await expectAccessible(page)

  await page.keyboard.press('Control+Backquote')
  await dock(page).waitFor({ state: 'detached' })
  await terminalButton(page).click()
  await dock(page).getByRole('tab', { name: 'Terminal 1' }).click()
  await terminal.sees(/^job/m)
  await press(page, 'End all terminals')
  await page.getByRole('dialog').getByText('sleep 100').waitFor()
  await expectAccessible(page)
  await press(page, 'Cancel')
  expect(isRunning(job)).toBe(true)
  await press(page, 'End all terminals')
  await press(page, 'End')
  await dock(page).waitFor({ state: 'detached' })
  await expect.poll(() => isRunning(job)).toBe(false)

  await desk.configure('terminal', { shell: '/no/such/shell' })
  await terminalButton(page).click()
  await dock(page).getByRole('alert').getByText('/no/such/shell').waitFor()
  await desk.configure('terminal', { shell: '' })
  await press(page, 'Try again')
  await terminal.sees(/^\$$/)
})

test('typing, composing and pasting reach the program exactly', async () => {
  const folder = desk.folder()
  const page = await desk.open({ chat: (await desk.newChat(folder)).id })
  const terminal = await openTerminal(page)
  const read = (name: string) => readFileSync(join(folder, name), 'utf8')
  async function paste(text: string) {
    await setClipboard(page, text)
    await page.keyboard.press('Control+Shift+V')
  }

  const lines = Array.from({ length: 100 }, (_, index) => `line ${index} 你好 ${'x'.repeat(60)}\n`).join('')
  await paste(`cat > heredoc <<'END'\n${lines}END`)
  await terminal.sees(/^END/m)
  await page.keyboard.press('Enter')
  await terminal.sees(/^END[^]*\n\$$/m)
  expect(read('heredoc')).toBe(lines)

  const large = lines.repeat(130)
  await terminal.enter('clear; stty -echo; echo ready; cat > typed; stty echo')
  await terminal.sees(/^ready$/)
  await page.keyboard.type('aB ~é')
  const ime = await page.context().newCDPSession(page)
  const compose = (text: string) =>
    ime.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length })
  await compose('ni')
  // The key that starts the next composition ends this one.
  await Promise.all([ime.send('Input.insertText', { text: '你' }), compose('h')])
  await compose('hao')
  await ime.send('Input.insertText', { text: '好' })
  await page.keyboard.press('Enter')
  await paste(`{"type":"close"}\n{"type":"hide"}\n${large}`)
  await page.keyboard.press('Control+d')
  await terminal.sees(/^ready\n\$$/)
  expect(read('typed').slice(0, 40)).toBe('aB ~é你好\n{"type":"close"}\n{"type":"hide"}')
  expect(read('typed').endsWith(`}\n${large}`)).toBe(true)

  await paste('echo a\x1b[201~\ntouch escaped\n')
  await terminal.sees(/touch escaped/)
  await page.keyboard.press('Control+c')
  expect(await terminal.run('ls')).toEqual(['heredoc  typed'])

  await terminal.enter('clear; node')
  await terminal.sees(/^>$/m)
  await page.keyboard.type('6 * 7\n')
  await terminal.sees(/^42\n>$/m)
})

test('selection, the clipboard, find, links, widths and the look', async () => {
  const page = await desk.open({ chat: (await desk.newChat(desk.folder())).id })
  const terminal = await openTerminal(page)
  const url = `${desk.url}/devdesk/nothing`
  const linked = `$'first \\e]8;;${url}/own\\aword\\e]8;;\\a'`
  await terminal.enter(`clear; printf '%s\\n' ${linked} '😀你好，😀|' '0123456789|' ${url}; ${JOB}`)
  const job = Number((await terminal.sees(/^job (\d+)/m))[1])
  await dock(page).getByText(/^job/).waitFor()
  const [wide, ruler] = await terminal.element.evaluate((element) =>
    [1, 2].map(
      (row) => element.querySelector('.xterm-rows')!.children[row].lastElementChild!.getBoundingClientRect().right,
    ),
  )
  expect(Math.abs(wide - ruler)).toBeLessThan(2)

  await terminal.pointAt(1, 0)
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })
  await expect.poll(() => clipboard(page)).toBe('first')
  await setClipboard(page, '')
  await page.keyboard.press('Control+c')
  await expect.poll(() => clipboard(page)).toBe('first')
  expect(isRunning(job)).toBe(true)
  await page.keyboard.press('Control+c')
  await expect.poll(() => isRunning(job)).toBe(false)

  await terminal.pointAt(7, 0)
  await page.locator(`.dd-term [title="${url}/own"]`).waitFor()
  await terminal.pointAt(9, 3)
  await page.locator('.dd-term .xterm-cursor-pointer').waitFor()
  const [popup] = await Promise.all([
    page.context().waitForEvent('page'),
    page.mouse.down().then(() => page.mouse.up()),
  ])
  await popup.waitForURL(url)
  await popup.close()

  await terminal.element.click({ button: 'right' })
  await choose(page, 'Paste')
  await terminal.sees(/\$ first$/)
  await page.keyboard.press('Enter')
  await press(page, 'Exit 127')
  await choose(page, 'Copy output')
  await expect.poll(() => clipboard(page)).toMatch(/^-?bash: first: command not found$/)
  await terminal.element.evaluate(({ xterm }) => xterm.selectLines(0, 0))
  await terminal.element.click({ button: 'right' })
  await choose(page, 'Copy')
  await expect.poll(() => clipboard(page)).toBe('first word')

  await terminal.run('seq 3000')
  await page.keyboard.press('Control+Shift+F')
  await page.getByRole('textbox', { name: 'Find' }).fill('FIRST')
  await dock(page).getByText('3 of 3').waitFor()
  await page.keyboard.press('Enter')
  await page.keyboard.press('Enter')
  await dock(page).getByText('1 of 3').waitFor()
  await dock(page).getByText('word').waitFor()
  await page.keyboard.press('Escape')
  await page.keyboard.press('Control+Shift+ArrowUp')
  await dock(page).locator('[aria-current][aria-label*="seq 3000"]').waitFor()

  await page.context().grantPermissions([])
  await page.context().clearPermissions()
  await page.evaluate(
    () => (navigator.clipboard.readText = () => Promise.reject(new DOMException('', 'NotAllowedError'))),
  )
  await terminal.element.click({ button: 'right' })
  await choose(page, 'Paste')
  await page.getByRole('alert').getByText('did not allow reading the clipboard').waitFor()

  const columns = () => terminal.element.evaluate(({ xterm }) => xterm.cols)
  const before = await columns()
  await desk.configure('terminal', { theme: 'dark', fontSize: 20 })
  await expect.poll(columns).toBeLessThan(before * 0.8)
  const asked = `printf '\\e]11;?\\a'; read -rs -d '\\' colour; echo "\${colour:5:18}"; tput cols`
  expect((await terminal.run(asked)).slice(-2)).toEqual([
    expect.stringMatching(/rgb:1515\/1515\/1717$/),
    String(await columns()),
  ])
  await desk.configure('terminal', { theme: 'auto', fontSize: 13 })
})
