/** The offline tour of `npm start`, followed as it tells the user to. The README's screenshots come from here. */
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { composer, say, screenshot } from '../dev/driver/browser.ts'
import { openFile, openFiles, viewer } from '../dev/driver/files.ts'
import { sidePanel } from '../dev/driver/side-chats.ts'
import { openTerminal, plainShell } from '../dev/driver/terminal.ts'
import { CHECK_FILE, PRICE_FILE } from '../dev/tour/content.ts'
import { sampleProject } from '../dev/tour/sample.ts'
import { LABEL, TOUR_ROWS, tourReply } from '../dev/tour/tour.ts'
import { expectAccessible } from './support/accessibility.ts'
import { setUpDesk } from './support/desk.ts'

const env = plainShell()
const desk = setUpDesk({ env, rows: TOUR_ROWS })
afterAll(() => rmSync(env.HOME, { recursive: true }))

test(
  'the tour walks through the features and flows, in panels that pass an accessibility scan',
  { timeout: 180_000 },
  async () => {
    desk.model.fallback = tourReply
    const project = sampleProject(join(desk.scratch, 'sample-project'))
    await desk.api.addProject(project)
    const page = await desk.open()
    const choose = (name: string) => page.getByRole('menuitem', { name }).click()
    await page.getByText(LABEL).waitFor()
    await say(page, 'Add a discount function.')
    await page.getByText(/on the branch dsh-/).waitFor()

    const terminal = await openTerminal(page)
    await terminal.enter(`node ${CHECK_FILE}`)
    await page
      .getByRole('button', { name: /^(?=.*node devdesk-tour)(?=.*status 1)/ })
      .first()
      .click()
    await choose('Send to agent')
    await expect.poll(() => composer(page).inputValue()).toContain('expected 16.99')
    await composer(page).press('Enter')
    await page.getByText('The result was not rounded').waitFor()
    await terminal.enter(`node ${CHECK_FILE}`)
    await terminal.sees(/The price is right/)
    await openFiles(page)
    await page.locator('.dd-files select').selectOption({ index: 1 })
    await openFile(page, PRICE_FILE, 'Diff')
    await viewer(page).locator('.dd-diff-word').first().waitFor()
    await screenshot(page, 'desk')
    await expectAccessible(page)

    await say(page, '/btw why?')
    await sidePanel(page).getByText('Add a discount function.').waitFor()
    await desk.api.setLook({ language: 'zh', theme: 'dark' })
    await page.getByRole('button', { name: '终端', exact: true }).waitFor()
    await screenshot(page, 'desk-zh')
    await expectAccessible(page)
    await desk.api.setLook({ language: 'en', theme: 'light' })

    await say(page, 'What else?')
    await page.getByText('What the features do together:').waitFor()
    await page.getByRole('tab', { name: /Terminal 1/ }).click({ button: 'right' })
    await choose('Share with agent')
    await say(page, 'Read my terminal.')
    await page.getByText('This is what I can see').waitFor()
    expect(JSON.stringify(desk.model.requests.at(-1)!.messages.at(-1))).toContain('The price is right')

    await say(page, '/try use toFixed')
    await sidePanel(page).getByText('This attempt rounds with').waitFor()
    await page.setViewportSize({ width: 1024, height: 720 })
    await screenshot(page, 'tour-attempt')
    await expectAccessible(page)

    const ptc = await desk.newChat(project, { ptc: true })
    expect((await ptc.turn('Hello.')).results).toEqual([
      expect.stringContaining('package.json'),
      expect.stringMatching(/, changed \d{4}-/),
    ])
  },
)
