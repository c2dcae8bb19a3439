/** Side chats as the user sees them. */
import { expect, test } from 'vitest'
import { composer, say, screenshot } from '../dev/driver/browser.ts'
import { bash, call, textOf } from '../dev/driver/model.ts'
import { newSide, sideComposer, sidePanel } from '../dev/driver/side-chats.ts'
import { until } from '../dev/driver/until.ts'
import { expectAccessible } from './support/accessibility.ts'
import { setUpDesk } from './support/desk.ts'

const desk = setUpDesk()
const SHORTCUT = 'ControlOrMeta+Alt+s'
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

const root = (page) => page.locator('#root')
const tabs = (page) => page.locator('.dd-column').getByRole('tab')
const button = (within, name) => within.getByRole('button', { name, exact: true })
const focused = (locator) => until('the focus', () => locator.evaluate((element) => element === document.activeElement))
const latestSide = async (main) => desk.chat((await desk.call('side-chat', 'open', { chat: main.id })).id)
const sent = (chat, text) => (chat.requests().at(-1)?.messages ?? []).filter((it) => textOf(it) === text).length

async function ask(page, text, steps) {
  desk.model.script(text, steps)
  await sideComposer(page).fill(text)
  await sideComposer(page).press('Enter')
}

/** Drops or pastes an image on an element, with the events that a browser would send. */
function give(target, type, name) {
  return target.evaluate(
    (element, [kind, file, data]) => {
      const transfer = new DataTransfer()
      transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], file, { type: 'image/png' }))
      const init = { bubbles: true, cancelable: true, dataTransfer: transfer, clipboardData: transfer }
      const events =
        kind === 'paste' ? [new ClipboardEvent(kind, init)] : ['dragenter', 'drop'].map((it) => new DragEvent(it, init))
      for (const event of events) element.dispatchEvent(event)
    },
    [type, name, PIXEL],
  )
}

test('/btw opens a side chat that answers, hands its answer over, and comes back after a reload', async () => {
  const main = await desk.newChat(desk.repo())
  await main.turn('Fix the login bug.', [bash('ls'), 'The session cookie expires too early.'])
  const page = await desk.open({ chat: main.id, width: 1600 })
  const panel = sidePanel(page)
  desk.model.script('why?', [
    ({ raw }) => (raw.includes('expires too early') ? 'Its lifetime is in **seconds**.' : 'No idea.'),
  ])
  await say(page, '/btw why?')
  await panel.locator('strong', { hasText: 'seconds' }).waitFor()
  await focused(sideComposer(page))
  expect(await panel.innerText()).not.toMatch(/login bug|cookie|side chat btw-|dsh-\w+-\w+-\w+|Worktree/)
  expect(await tabs(page).allInnerTexts()).toEqual(['why?'])
  expect(await root(page).getByRole('treeitem', { name: 'Scripted chat' }).count()).toBe(1)

  await ask(page, 'And the fix?', [bash('echo checked'), 'Multiply by 1000.'])
  await panel.getByText('Multiply by 1000.').waitFor()
  const side = await latestSide(main)
  expect([sent(side, 'why?'), sent(side, 'And the fix?')]).toEqual([1, 1])
  await expectAccessible(page)
  await panel.getByText('Run a command').click()
  await button(panel, 'Inspect').click()
  await panel.getByRole('tab', { name: 'Chat', exact: true }).click()

  await button(panel, 'Send to main chat').last().click()
  const editor = page.getByRole('dialog').getByRole('textbox')
  expect(await editor.inputValue()).toBe('Multiply by 1000.')
  await editor.fill('Multiply by 1000, please.')
  await expectAccessible(page)
  await button(page.getByRole('dialog'), 'Send').click()
  await root(page).getByText(`[side chat ${side.id}] Multiply by 1000, please.`).waitFor()

  await page.reload()
  await panel.getByText('Multiply by 1000.').waitFor()
  await focused(composer(page))

  await sideComposer(page).fill('Not sent yet')
  await tabs(page).press('Delete')
  await page.locator('.dd-column').waitFor({ state: 'detached' })
  await button(page, 'Side chat').click()
  await page.getByRole('menuitem', { name: 'why?' }).click()
  await panel.getByText('Multiply by 1000.').waitFor()
  await expect.poll(() => sideComposer(page).inputValue()).toBe('Not sent yet')
  await ask(page, 'Still here?', ['I am.'])
  await panel.getByText('I am.').waitFor()

  await sideComposer(page).fill('Not sent yet')
  await button(panel, 'Promote').click()
  await root(page).getByText('And the fix?').waitFor()
  await root(page).getByRole('treeitem', { name: 'why?' }).waitFor()
  expect(await composer(page).inputValue()).toBe('Not sent yet')
})

test('a selection, a drop and a paste each reach the chat that they were aimed at', async () => {
  const main = await desk.newChat(desk.folder())
  await main.turn('Explain.', ['The cache is cold.\n\nThat is all.'])
  const page = await desk.open({ chat: main.id })
  await root(page).getByText('The cache is cold.').click({ clickCount: 3 })
  await button(page, 'Ask in side chat').waitFor()
  await expectAccessible(page)
  await button(page, 'Ask in side chat').click()
  await focused(sideComposer(page))
  await page.keyboard.type('Why?')
  expect(await sideComposer(page).inputValue()).toBe('> The cache is cold.\n\nWhy?')
  expect(await tabs(page).allInnerTexts()).toEqual(['Side chat'])

  await give(sideComposer(page), 'drop', 'dropped-aside.png')
  await give(sideComposer(page), 'paste', 'pasted-aside.png')
  await give(composer(page), 'drop', 'dropped-main.png')
  const images = (within) => within.locator('[data-composer-seat] img').evaluateAll((all) => all.map(({ alt }) => alt))
  await expect.poll(() => images(root(page))).toEqual(['dropped-main.png'])
  expect(await images(sidePanel(page))).toEqual(['dropped-aside.png', 'pasted-aside.png'])
})

test('it opens beside a question or an approval and disturbs neither; hidden tabs call for attention', async () => {
  const main = await desk.newChat(desk.folder())
  const escalated = call('bash', {
    ...bash('true').args,
    sandbox_permissions: 'danger-full-access',
    justification: 'Deploy',
  })
  await main.send('Set it up.', [
    call('ask_user_question', { questions: [{ id: 'a', question: 'Which region?' }] }),
    escalated,
  ])
  await until('the turn', () => main.requests().length > 0)
  const page = await desk.open({ chat: main.id })
  const panel = sidePanel(page)
  const answer = root(page).locator('[data-composer-seat]').getByRole('textbox')
  await answer.fill('eu-we')
  await page.keyboard.press(SHORTCUT)
  await focused(sideComposer(page))
  await panel.getByText('Main chat is waiting for you').waitFor()
  await screenshot(page, 'side-chat-empty')
  await ask(page, 'What is it asking?', [({ raw }) => (raw.includes('Which region?') ? 'For a region.' : 'No idea.')])
  await panel.getByText('For a region.').waitFor()
  expect(await answer.inputValue()).toBe('eu-we')

  await answer.press('Enter')
  await button(root(page), 'Allow once').waitFor()
  for (const _press of [1, 2]) await sideComposer(page).press('Escape')
  const first = await latestSide(main)
  await ask(page, 'And now?', ['It wants approval.'])
  await panel.getByText('It wants approval.').waitFor()
  expect(first.requests().at(-1).raw).toMatch(/eu-we.*waiting for the user to approve bash/)

  await button(page, 'New side chat').click()
  await expect.poll(() => tabs(page).count()).toBe(2)
  await first.turn('Answer unseen.')
  await tabs(page).filter({ hasText: 'New answer' }).waitFor()
  await desk.api.command(first.id, '/permission read-only')
  await first.send('Tell it.', [
    call('send_to_main', { text: 'Refused words.' }),
    call('send_to_main', { text: 'Allowed words.' }),
  ])
  await tabs(page).filter({ hasText: 'Waiting for you' }).click()
  await panel.getByText('wider permission (workspace-write): Refused words.').waitFor()
  await screenshot(page, 'side-chat-approval')
  await button(panel, 'Reject').click()
  await panel.getByText('wider permission (workspace-write): Allowed words.').waitFor()
  await button(panel, 'Allow once').click()
  await first.idle()

  await button(root(page), 'Allow once').click()
  await until('the delivery', () => main.requests().at(-1).raw.includes('Allowed words.'))
  expect(main.requests().at(-1).raw).not.toContain('Refused words.')
  await panel.getByText('Main chat is idle').waitFor()
  await screenshot(page, 'side-chat-relay')
})

test('a question in one chat leaves the keyboard with the other', async () => {
  const main = await desk.newChat(desk.folder())
  await main.turn('Hello.')
  const page = await desk.open({ chat: main.id })
  await page.keyboard.press(SHORTCUT)
  await focused(sideComposer(page))
  const question = [call('ask_user_question', { questions: [{ id: 'a', question: 'Which region?' }] })]
  const form = (within) => within.locator('[data-question-key] textarea')

  await composer(page).click()
  await (await latestSide(main)).send('Ask me aside.', question)
  await form(sidePanel(page)).waitFor()
  await page.keyboard.type('Mine')
  expect(await composer(page).inputValue()).toBe('Mine')

  await form(sidePanel(page)).click()
  await main.send('Ask me.', question)
  await form(root(page)).waitFor()
  await page.keyboard.type('eu')
  expect([await form(sidePanel(page)).inputValue(), await form(root(page)).inputValue()]).toEqual(['eu', ''])
})

test('it works beside a blank chat, in Chinese, and is still there after a restart', async () => {
  await desk.api.setLook({ language: 'zh', theme: 'dark' })
  const main = await desk.newChat(desk.repo())
  const page = await desk.open({ chat: main.id, language: 'zh', width: 1024, height: 720 })
  await button(page, '侧边对话').click()
  await ask(page, '这个项目是做什么的？', ['它还是空的。'])
  await sidePanel(page).getByText('它还是空的。').waitFor()
  await newSide(desk, main)
  await expect.poll(() => tabs(page).allInnerTexts()).toEqual(['这个项目是做什么的？', '侧边对话'])
  await expectAccessible(page)

  await main.turn('你好。')
  await desk.restart('SIGKILL')
  await page.reload()
  await sidePanel(page).getByText('它还是空的。').waitFor()
  await ask(page, '现在呢？', ['还在。'])
  await sidePanel(page).getByText('还在。').waitFor()
})
