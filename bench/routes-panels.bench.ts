/** Panels and dialogs in Chromium, from a click to the first frame with their content. */
import type { Locator } from 'playwright-core'
import { launchBrowser, openPage, say } from '../dev/driver/browser.ts'
import { writeFiles } from '../dev/driver/folders.ts'
import { runCode } from '../dev/driver/model.ts'
import type { SideChat } from '../src/side-chat/protocol.ts'
import { atTwoSizes, feed, modules, packedRepo, range, ROUNDS } from './routes-rig.ts'

export default atTwoSizes('1,000 files, 50 of them changed; 30 variables', async ({ host, scale, note }) => {
  const chat = await host.newChat(await packedRepo(host, 1000 * scale), { ptc: true })
  await chat.run(
    runCode(
      range(30 * scale)
        .map((at) => `const item${at} = new Map([[${at}, '值']])`)
        .join('\n'),
    ),
  )
  writeFiles(await chat.folder(), modules(50 * scale, ' # edited'))
  const browser = await launchBrowser()
  try {
    const page = await openPage(browser, host.url, { chat: chat.id })
    const button = (name: string | RegExp): Locator => page.getByRole('button', { name, exact: true }).first()
    async function open(name: string, control: Locator, shown: string, text = ''): Promise<void> {
      const took = await control.evaluate(
        async (element: HTMLElement, [selector, words]) => {
          const start = performance.now()
          element.click()
          while (![...document.querySelectorAll(selector)].some(({ textContent }) => textContent.includes(words))) {
            if (performance.now() - start > 30_000) throw new Error(`${selector} never showed ${words}.`)
            await new Promise(requestAnimationFrame)
          }
          await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))
          return performance.now() - start
        },
        [shown, text] as const,
      )
      note(name, took)
    }
    async function dialog(name: string, control: Locator, shown: string, text?: string): Promise<void> {
      await open(name, control, shown, text)
      await page.keyboard.press('Escape')
      await page.getByRole('dialog').waitFor({ state: 'detached' })
    }
    const MENU = [
      ['Changes', 'changes', 'ins', 'edited'],
      ['Apply', 'Apply', '[role=dialog]', 'module_'],
      ['Put away', 'Put away', '[role=dialog]', 'module_'],
      ['Remove', 'Remove', '[role=dialog]', 'module_'],
      ['All worktrees', 'All worktrees', '[role=dialog]', 'dsh-'],
    ] as const

    for (const _ of ROUNDS) {
      for (const [name, item, shown, text] of MENU) {
        await page.getByRole('region', { name: 'Worktree of this chat' }).getByRole('button', { name: /^dsh-/ }).click()
        await dialog(name, page.getByRole('menuitem', { name: item }).first(), shown, text)
      }
      await open('Variables', button('Variables'), '.dd-column li', 'item1')
      await button('Variables').click()
      await button('Settings').click()
      await dialog('Settings', button('Devdesk'), '.dd-status')
    }
    await say(page, '/try another way')
    await button('Compare').waitFor()
    const [attempt] = await feed<SideChat[]>(host, 'side-chat/list', chat.id)
    writeFiles(await host.chat(attempt!.id).folder(), modules(50 * scale, ' # tried'))
    for (const _ of ROUNDS) await dialog('Compare', button('Compare'), 'ins', 'tried')
  } finally {
    await browser.close()
  }
})
