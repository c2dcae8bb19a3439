/** Worktrees as a user meets them in the page. */
import { existsSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { composer, say } from '../dev/driver/browser.ts'
import { git, writeFiles } from '../dev/driver/folders.ts'
import { bash, write } from '../dev/driver/model.ts'
import { until } from '../dev/driver/until.ts'
import { expectAccessible } from './support/accessibility.ts'
import { setUpDesk } from './support/desk.ts'

const desk = setUpDesk()
const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
)
const chip = (page: Page) => page.getByRole('region', { name: 'Worktree of this chat' })
const toggle = (page: Page) => page.getByRole('switch', { name: 'Worktree' })
const dialog = (page: Page) => page.getByRole('dialog').last()
const button = (page: Page, name: string) => dialog(page).getByRole('button', { name, exact: true })
const current = (page: Page): Promise<string> =>
  page.evaluate(() => JSON.parse(localStorage['dsh.sessions.current']).sessionId)
const folderOf = async (page: Page) => desk.chat(await current(page)).folder()

async function choose(page: Page, item: string) {
  await chip(page).getByRole('button', { name: /^dsh-/ }).click()
  await page.getByRole('menuitem', { name: item }).click()
}

test('the toggle moves a blank chat with all that was set in it, and the first message gives it a branch', async () => {
  const repo = desk.repo({ 'a.txt': 'a\n' })
  writeFiles(repo, { 'a.txt': 'edited in main\n' })
  await desk.api.addProject(repo)
  const page = await desk.open({ width: 1024, height: 720 })
  await chip(page).getByText('New worktree from main').waitFor()
  const blank = await current(page)
  await page.getByRole('button', { name: 'New session' }).first().click()
  await desk.api.command(blank, '/permission read-only')
  await composer(page).fill('Half a thought')
  await composer(page).evaluate(
    (box, bytes) => {
      const clipboardData = new DataTransfer()
      clipboardData.items.add(new File([new Uint8Array(bytes)], 'dot.png', { type: 'image/png' }))
      box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }))
    },
    [...PIXEL],
  )
  await page.getByAltText('dot.png').waitFor()
  await expectAccessible(page)
  expect(await current(page)).toBe(blank)

  await toggle(page).click()
  await expect.poll(() => folderOf(page)).toBe(repo)
  expect(await toggle(page).getAttribute('aria-checked')).toBe('false')
  expect(await composer(page).inputValue()).toBe('Half a thought')
  await page.getByAltText('dot.png').waitFor()
  await page.getByText('Read Only').waitFor()
  await expect.poll(() => git(repo, 'worktree', 'list').split('\n')).toHaveLength(1)

  await desk.api.command(await current(page), '/permission workspace-write')
  const modelOf = async (sessionId: string) => (await desk.api.rpc('session.models', { sessionId })).current
  const chosen = { ...(await modelOf(blank)), model: 'deepseek-v4-pro', reasoningEffort: 'max' }
  await desk.api.rpc('session.selectModel', { sessionId: await current(page), ...chosen })
  await toggle(page).press('Space')
  await expect.poll(() => current(page)).toBe(blank)
  expect(await modelOf(blank)).toEqual(chosen)
  await page.getByText('Workspace Write').waitFor()
  expect(await composer(page).inputValue()).toBe('Half a thought')
  await page.getByRole('button', { name: /Remove/ }).click()
  const folder = await folderOf(page)
  await chip(page).getByRole('button', { name: 'Copy them in' }).click()
  await expect
    .poll(() => existsSync(join(folder, 'a.txt')) && readFileSync(join(folder, 'a.txt'), 'utf8'))
    .toBe('edited in main\n')

  desk.model.script('Add a file.', [write('b.txt', 'b\n')])
  await say(page, 'Add a file.')
  await chip(page).getByText('2 uncommitted').waitFor()
  await chip(page)
    .getByRole('button', { name: basename(folder), exact: true })
    .waitFor()
  await expectAccessible(page)
  await chip(page).getByRole('button', { name: 'Copy path' }).click()
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(folder)
  expect(git(repo, 'status', '--porcelain')).toBe(' M a.txt')
})

test('the chip takes work home, and the list tidies and restores', async () => {
  const repo = desk.repo({ 'a.txt': 'one\n', '.gitignore': 'build/\n' })
  const origin = desk.folder()
  git(origin, 'init', '-q', '--bare')
  git(repo, 'remote', 'add', 'origin', origin)
  const chat = await desk.newChat(repo)
  await chat.run(bash('echo two >> a.txt; echo new > b.txt; mkdir build; echo x > build/out'))
  const folder = await chat.folder()
  const branch = basename(folder)
  const page = await desk.open({ chat: chat.id, width: 1024, height: 720, theme: 'dark' })

  await chip(page).getByText('2 uncommitted').click()
  await dialog(page).locator('ins', { hasText: 'two' }).waitFor()
  await expectAccessible(page)
  await page.keyboard.press('Escape')
  await choose(page, 'Commit…')
  await dialog(page).getByRole('textbox').fill('Second line')
  await button(page, 'Commit').click()
  await chip(page).getByText('1 commit').waitFor()
  await choose(page, 'Push…')
  await button(page, 'Push').click()
  await page.getByText(`Pushed ${branch} to origin`).waitFor()
  expect(git(origin, 'log', '-1', '--format=%s', branch)).toBe('Second line')

  writeFiles(repo, { 'b.txt': 'mine\n' })
  await choose(page, 'Merge into main…')
  await dialog(page).getByRole('alert').getByText('b.txt').waitFor()
  await expectAccessible(page)
  expect(await button(page, 'Merge').isDisabled()).toBe(true)
  await button(page, 'Cancel').click()
  git(repo, 'add', 'b.txt')
  git(repo, 'commit', '-qm', 'Mine')
  await choose(page, 'Merge into main…')
  await button(page, 'Ask the agent').click()
  await expect.poll(() => composer(page).inputValue()).toContain('merge the local branch main into this branch')
  git(repo, 'reset', '-q', '--hard', 'HEAD^')
  await choose(page, 'Squash into main…')
  await dialog(page).getByText('Files that will change (2)').waitFor()
  await expectAccessible(page)
  await button(page, 'Squash').click()
  await chip(page).getByText('1 commit · merged').waitFor()
  expect(readFileSync(join(repo, 'a.txt'), 'utf8')).toBe('one\ntwo\n')

  await chip(page).getByRole('button', { name: /^dsh-/ }).click()
  await page.getByRole('menuitem', { name: 'All worktrees…' }).waitFor()
  await expectAccessible(page)
  await page.getByRole('menuitem', { name: 'All worktrees…' }).click()
  const row = page.getByRole('row').filter({ hasText: branch })
  await row.getByText(/\d kB/).waitFor()
  await expectAccessible(page)
  await button(page, 'Tidy…').click()
  await dialog(page).getByText(`${branch}/build/`).waitFor()
  await expectAccessible(page)
  await button(page, 'Remove').click()
  await row.getByText('Removed').waitFor()
  await until('the folder to go', () => !existsSync(folder))
  await expect.poll(() => page.getByRole('dialog').count()).toBe(1)
  await button(page, 'Close').click()
  await chip(page).getByRole('button', { name: 'Restore' }).click()
  await chip(page).getByText('1 commit · merged').waitFor()

  await chat.run(write('loose.txt', 'loose'))
  await choose(page, 'Remove…')
  await button(page, 'Save and remove').click()
  await chip(page).getByText('Removed, 1 saved').waitFor()
  await page.reload()
  await chip(page).getByText('1 uncommitted').waitFor()
  expect(readFileSync(join(folder, 'loose.txt'), 'utf8')).toBe('loose')
})

test('the page says why there is no worktree, and offers the choice', async () => {
  const outside = await desk.newChat(desk.folder())
  await outside.turn('Hello.')
  await desk.configure('worktree', { baseBranch: 'nowhere' })
  const repo = desk.repo()
  const chat = await desk.newChat(repo)
  await chat.turn('Keep these words.')
  const page = await desk.open({ chat: chat.id, width: 1024, height: 720, language: 'zh' })
  await page.getByRole('alert').getByText('基础分支“nowhere”不存在').waitFor()
  await page.getByText('Keep these words.').waitFor()
  await expectAccessible(page)
  await page.getByRole('button', { name: '改用主检出目录' }).click()
  await page.getByText('Done.').waitFor()
  await page.getByRole('button', { name: '主检出目录', exact: true }).waitFor()
  expect(await folderOf(page)).toBe(repo)

  const other = await desk.open({ chat: outside.id })
  await expect.poll(() => toggle(other).textContent()).toContain('is not in a git repository')
  expect(await toggle(other).isDisabled()).toBe(true)
})
