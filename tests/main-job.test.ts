/** All five features, as a new user meets them: only the page is driven. */
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { say, screenshot } from '../dev/driver/browser.ts'
import { listed, openFile, openFiles, viewer } from '../dev/driver/files.ts'
import { git } from '../dev/driver/folders.ts'
import { runCode, textOf, write } from '../dev/driver/model.ts'
import { weighScripts } from '../dev/driver/page-load.ts'
import { sidePanel } from '../dev/driver/side-chats.ts'
import { openTerminal, plainShell } from '../dev/driver/terminal.ts'
import { setUpDesk } from './support/desk.ts'

const env = plainShell()
const desk = setUpDesk({ env })
afterAll(() => rmSync(env.HOME, { recursive: true }))

test('a chat gets a worktree, a terminal, its files, a side chat and a REPL', async () => {
  const repo = desk.repo()
  await desk.api.addProject(repo)
  let weigh
  const page = await desk.open({ prepare: (fresh) => (weigh = weighScripts(fresh)) })
  const chip = page.getByRole('region', { name: 'Worktree of this chat' })
  await chip.waitFor()
  expect(await weigh()).toBeLessThanOrEqual(60_000)

  desk.model.script('Write the plan', [write('plan.md', '# The plan\n\nShip on Tuesday.\n'), 'The plan is written.'])
  await say(page, 'Write the plan, for the walrus release.')
  await page.getByText('The plan is written.').waitFor()
  const branch = await chip.getByRole('button', { name: /^dsh-[a-z]+-[a-z]+-[a-z]+$/ }).innerText()
  const folder = await desk.chat(desk.model.requests[0].chat).folder()
  expect([git(folder, 'branch', '--show-current'), existsSync(join(folder, 'plan.md'))]).toEqual([branch, true])
  expect(git(repo, 'status', '--porcelain', '--branch', '--ignored')).toBe('## main')

  const terminal = await openTerminal(page)
  expect(await terminal.run('git branch --show-current; ls')).toEqual([branch, expect.stringContaining('plan.md')])
  const [box, dock] = [await page.locator('[data-composer-seat]').boundingBox(), await terminal.element.boundingBox()]
  expect(dock!.y).toBeGreaterThanOrEqual(box!.y + box!.height)

  await openFiles(page)
  await expect.poll(() => listed(page)).toEqual([expect.stringContaining('plan.md')])
  await openFile(page, 'plan.md')
  await viewer(page).getByRole('heading', { name: 'The plan' }).waitFor()
  await screenshot(page, 'main-job-files')
  // DSH keeps its sidebar, and the transcript its end.
  await page.getByText('Workspaces', { exact: true }).waitFor()
  const view = page.locator('#root [data-conversation-scroll]')
  await expect.poll(() => view.evaluate((it) => it.scrollHeight - it.scrollTop - it.clientHeight)).toBeLessThan(2)

  desk.model.script('why?', [
    ({ raw }) => `Because of the ${/(\w+) release/.exec(raw.split('Write the plan')[1])?.[1]}.`,
  ])
  await say(page, '/btw why?')
  await sidePanel(page).getByText('Because of the walrus.').waitFor()
  await screenshot(page, 'main-job-side-chat')

  await page.getByRole('button', { name: 'New session' }).first().click()
  await page.getByRole('button', { name: /Standard mode/ }).click()
  await page.getByRole('menuitem', { name: /PTC mode/ }).click()
  await page.getByRole('button', { name: /PTC mode/ }).waitFor()
  desk.model.script('Use two cells', [
    runCode("import { basename } from 'node:path'\nconst answer = 42"),
    runCode('return basename(`/a/${answer}`)'),
    ({ messages }) => `The second cell gave ${textOf(messages.at(-1)!)}.`,
  ])
  await say(page, 'Use two cells.')
  await page.getByText('The second cell gave 42.').waitFor()
})
