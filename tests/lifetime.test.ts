/** Switching features off, unloading the plugin and removing it. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { dsh, patchProfile } from '../dev/driver/dsh.ts'
import { bash, runCode, write } from '../dev/driver/model.ts'
import { newSide } from '../dev/driver/side-chats.ts'
import { terminalButton, terminalIn } from '../dev/driver/terminal.ts'
import { setUpDesk } from './support/desk.ts'
import { childrenOf } from '../dev/driver/processes.ts'

const desk = setUpDesk()
const FEATURES = ['worktree', 'terminal', 'files', 'side-chat', 'repl']
const loaded = async () =>
  (await fetch(`${desk.url}/devdesk/platform/call/describe`, { method: 'POST' })).status === 415

/** What the model is offered in a new chat of each mode, and where those chats work. */
async function offered(project: string) {
  const all: unknown[] = []
  for (const ptc of [false, true]) {
    const chat = await desk.newChat(project, { ptc })
    const [{ tools, messages }] = (await chat.turn('Hello.')).requests
    all.push({ tools, system: messages[0], folder: await chat.folder() })
  }
  return all
}

async function busyDesk(project: string) {
  const chat = await desk.newChat(project, { ptc: true })
  await chat.run(runCode('const kept = 7'))
  const page = await desk.open({ chat: chat.id })
  await terminalButton(page).click()
  await terminalIn(page).sees(/\S/)
  expect(childrenOf(desk.process.pid).length).toBeGreaterThanOrEqual(2)
  return { chat, page }
}

test('switched off or unloaded, the plugin leaves stock DSH and no process; back on, nothing is lost', async () => {
  const project = desk.repo()
  const { chat, page } = await busyDesk(project)
  for (const feature of FEATURES) await desk.configure(feature, { enabled: false })
  await expect.poll(() => childrenOf(desk.process.pid)).toEqual([])
  await expect.poll(() => page.locator('[class*="dd-"]:visible').count()).toBe(0)
  const switchedOff = await offered(project)

  for (const feature of FEATURES) await desk.configure(feature, { enabled: true })
  expect(await chat.run(runCode('return kept'))).toEqual([expect.stringMatching(/^7$/m)])
  await terminalIn(page).sees(/new shell/)

  patchProfile(desk.home, [{ id: 'devdesk', disabled: true }])
  await expect.poll(loaded).toBe(false)
  await expect.poll(() => childrenOf(desk.process.pid)).toEqual([])
  expect(await offered(project)).toEqual(switchedOff)
  expect(JSON.stringify(switchedOff)).not.toMatch(/send_to_main|edit_run_code|git worktree/)

  patchProfile(desk.home, [])
  await expect.poll(loaded).toBe(true)
  expect(await chat.run(runCode('return kept'))).toEqual([expect.stringMatching(/^7$/m)])
  expect(desk.process.output()).not.toContain('[devdesk]')
})

test('after removal every chat still opens and runs in its folder, and side chats stay archived', async () => {
  const project = desk.repo()
  const [standard, ptc] = [await desk.newChat(project), await desk.newChat(project, { ptc: true })]
  await standard.run(write('mine.txt', 'kept'))
  await ptc.run(runCode('return 1'), { tool: 'edit_run_code', args: { edits: [{ old_string: '1', new_string: '2' }] } })
  const side = await newSide(desk, standard)
  await side.run({ tool: 'send_to_main', args: { text: 'A finding.' } })
  await expect.poll(() => standard.requests().at(-1)?.raw).toContain('A finding.')
  await standard.idle()
  const folder = await standard.folder()

  await desk.restart('SIGTERM', () => dsh(desk.home, 'plugin', '--profile', 'web', 'remove', 'dsh-devdesk'))
  expect(await loaded()).toBe(false)
  expect(await standard.run(bash('pwd; cat mine.txt'))).toEqual([`${folder}\nkept`])
  expect(await ptc.run(runCode('return 3'))).toEqual(['3'])
  expect(readFileSync(join(folder, 'mine.txt'), 'utf8')).toBe('kept')
  for (const { id } of await desk.api.listChats()) await desk.api.log(id)
  expect((await desk.api.rpc('workspace.list')).archivedSessionIds).toContain(side.id)

  const page = await desk.open({ chat: standard.id })
  await page.getByText('A finding.').first().waitFor({ state: 'attached' })
  expect(await page.locator('[class*="dd-"]').count()).toBe(0)
})
