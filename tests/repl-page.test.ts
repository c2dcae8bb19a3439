/** The Variables tab, the row of an edit, and an approval from inside a cell. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call, runCode } from '../dev/driver/model.ts'
import { expectAccessible } from './support/accessibility.ts'
import { setUpDesk } from './support/desk.ts'
import { cell, startCell } from './support/repl.ts'

const desk = setUpDesk()
const button = (page, name) => page.getByRole('button', { name, exact: true })

const DECLARATIONS = `import { join } from 'node:path'
let reads = 0
const users = new Map([['ada', { id: 1 }], ['李雷', { id: 2 }]])
const lazy = { get value() { return ++reads } }
const markup = '<img src=x>'
const pending = new Promise(() => {})
function total(prices: number[]) { return prices.reduce((a, b) => a + b) }`

test('the Variables tab follows the kernel, and can interrupt, wake and reset it', async () => {
  const chat = await desk.newChat(desk.folder(), { ptc: true })
  await cell(chat, DECLARATIONS)
  const page = await desk.open({ chat: chat.id })
  await button(page, 'Variables').click()
  const rows = page.getByRole('list', { name: 'Variables' }).getByRole('listitem')
  const row = (name) => rows.filter({ has: page.getByText(name, { exact: true }) })
  await expect.poll(() => rows.count()).toBe(7)
  expect(await row('users').innerText()).toMatch(/Map[^]*李雷/)
  expect(await row('users').getByLabel('Survives a restart').count()).toBe(1)
  expect(await row('pending').innerText()).toMatch(/Lost on a restart: .*Promise/)
  expect(await row('markup').innerText()).toContain('<img src=x>')
  await expectAccessible(page)
  expect(await cell(chat, 'const fresh = reads; fresh')).toBe('0')
  await page.getByLabel('Filter by name').fill('FRE')
  await expect.poll(() => rows.allInnerTexts()).toEqual([expect.stringContaining('fresh')])

  const { result } = await startCell(chat, 'while (true) {}')
  await page.getByText('Running a cell').waitFor()
  await button(page, 'Interrupt').click()
  expect(await result()).toMatch(/variables are kept[^]*The user interrupted it/)

  await desk.configure('repl', { idleSeconds: 1 })
  await button(page, 'Load variables').waitFor()
  await expectAccessible(page)
  await desk.configure('repl', { idleSeconds: 900 })
  await button(page, 'Load variables').click()
  await row('users').waitFor()

  await button(page, 'Reset').click()
  await button(page.getByRole('dialog'), 'Reset').click()
  await page.getByText('No variables yet').waitFor()
  expect(await cell(chat, 'typeof users')).toMatch(/user reset the REPL.*\nundefined$/)
})

test('a chat without run_code has no Variables button', async () => {
  const chat = await desk.newChat(desk.folder())
  await chat.turn('Hello.')
  const page = await desk.open({ chat: chat.id })
  await button(page, 'Terminal').waitFor()
  await page.getByText('Hello.', { exact: true }).waitFor()
  expect(await button(page, 'Variables').count()).toBe(0)
})

test('an edit shows as a diff with its result, and its tool calls ask for approval', async () => {
  const chat = await desk.newChat(desk.folder(), { ptc: true })
  const outside = join(desk.folder(), 'report.txt')
  const escalated = { file_path: outside, sandbox_permissions: 'danger-full-access', justification: 'Save the report' }
  await cell(
    chat,
    `${DECLARATIONS}\nconst save = (content) => tools.write({ content, ...${JSON.stringify(escalated)} })`,
  )
  const page = await desk.open({ chat: chat.id, width: 1024, language: 'zh', theme: 'dark' })
  const edit = (old_string, new_string) => call('edit_run_code', { edits: [{ old_string, new_string }] })
  await chat.send('Add them up.', [
    runCode('const prices = [1, 2]\nconst sum = totl(prices)\nawait save(`${sum}`)\nreturn `sum is ${sum}`'),
    edit('absent', 'present'),
    edit('totl', 'total'),
  ])
  await page.getByRole('button', { name: /允许/ }).click()
  await chat.idle()
  expect(readFileSync(outside, 'utf8')).toBe('3')

  const rows = page.getByText('修改代码', { exact: true })
  await expect.poll(() => rows.count()).toBe(2)
  for (const each of await rows.all()) await each.click()
  await expect
    .poll(() => page.locator('del').allInnerTexts())
    .toEqual(['absent', 'const sum = totl(prices)'].map((line) => expect.stringContaining(line)))
  expect(await page.locator('ins').allInnerTexts()).toEqual(
    ['present', 'const sum = total(prices)'].map((line) => expect.stringContaining(line)),
  )
  await expect
    .poll(() => page.getByRole('region', { name: '结果' }).allInnerTexts())
    .toEqual([expect.stringContaining('Nothing ran'), 'sum is 3'])
  await button(page, '变量').click()
  await page.getByText('重启后丢失：包含 Promise').waitFor()
  await expectAccessible(page)
})
