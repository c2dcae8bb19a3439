/** The settings page, the dock and the right column. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { composer, say, screenshot } from '../dev/driver/browser.ts'
import { openFiles } from '../dev/driver/files.ts'
import { terminalButton } from '../dev/driver/terminal.ts'
import { expectAccessible } from './support/accessibility.ts'
import { setUpDesk } from './support/desk.ts'

const desk = setUpDesk({
  config: { terminal: { fontSize: 'large' } },
  prepare(home) {
    mkdirSync(join(home, 'devdesk/settings'), { recursive: true })
    writeFileSync(join(home, 'devdesk/settings/files.json'), '{"version":99,"data":{}}')
  },
})

test('the settings page switches a feature live, and says why a change failed', async () => {
  await desk.api.addProject(desk.folder())
  const page = await desk.open()
  await terminalButton(page).waitFor()
  await page.getByRole('button', { name: 'Settings' }).click()
  await page.getByRole('button', { name: 'Devdesk' }).click()
  const section = (name: string) => page.getByRole('dialog').getByRole('region', { name, exact: true })
  await expect.poll(() => page.locator('.dd-status').allInnerTexts()).toEqual(['On', 'On', 'On', 'On', 'On'])
  await page.getByText(/terminal\.fontSize must be a whole number .* It is ignored/).waitFor()

  await section('Terminal').getByLabel('Font size').fill('9000')
  await page.keyboard.press('Enter')
  await section('Terminal').getByRole('alert').getByText('must be a whole number').waitFor()
  await section('Files').getByRole('switch').first().click()
  await section('Files').getByRole('alert').getByText('from a newer dsh-devdesk').waitFor()
  await section('Files').getByText('On', { exact: true }).waitFor()
  await expectAccessible(page)

  const toggle = section('Terminal').getByRole('switch', { name: 'Terminal', exact: true })
  await toggle.press('Space')
  await section('Terminal').getByText('Off', { exact: true }).waitFor()
  await terminalButton(page).waitFor({ state: 'detached' })
  await toggle.press('Space')
  await terminalButton(page).waitFor({ state: 'attached' })

  await desk.api.setLook({ language: 'zh', theme: 'dark' })
  await section('终端').getByText('已开启').waitFor()
  await expectAccessible(page)
  await desk.api.setLook({ language: 'en', theme: 'light' })
})

test('on a blank chat both panels open, resize by keyboard and mouse, and come back after a reload', async () => {
  const page = await desk.open({ width: 1280, height: 800 })
  await say(page, '/try it')
  await page.locator('.dd-toasts').getByRole('alert').waitFor()
  await terminalButton(page).click()
  await openFiles(page)
  const [dock, column] = [
    page.getByRole('region', { name: 'Bottom panel' }),
    page.getByRole('complementary', { name: 'Right panel' }),
  ]
  await page.getByRole('separator', { name: 'Resize the bottom panel' }).press('ArrowUp')
  await page.getByRole('separator', { name: 'Resize the right panel' }).hover()
  await page.mouse.down()
  await page.mouse.move(880, 300)
  await page.mouse.up()
  await screenshot(page, 'blank-panels')

  await page.reload()
  expect([(await dock.boundingBox())?.height, (await column.boundingBox())?.width]).toEqual([291, 400])
  const box = (await composer(page).boundingBox())!
  expect([box.x + box.width <= 880, box.y + box.height <= 800 - 291]).toEqual([true, true])
  await column.getByRole('tab').press('Delete')
  await column.waitFor({ state: 'detached' })
  expect((await page.locator('#root').boundingBox())?.width).toBe(1280)

  const files = page.getByRole('button', { name: 'Files' })
  await files.press('Enter')
  await column.locator('[role="tab"]:focus').press('Delete')
  await expect.poll(() => files.evaluate((button) => button === document.activeElement)).toBe(true)
})
