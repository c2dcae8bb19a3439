/** The packed plugin on the stand-in: what the 0.2 adapters do that no port's contract asks of both generations. */
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { say } from '../../dev/driver/browser.ts'
import { bash, call, runCode, write } from '../../dev/driver/model.ts'
import { setUpDesk } from '../support/desk.ts'
import { rawRequest, UPGRADE } from '../support/http.ts'
import { RELEASES, switchToStandIn } from './switch.ts'

describe.each(RELEASES)('the stand-in for %s', (release) => {
  switchToStandIn(release)
  const desk = setUpDesk()
  const archived = async () => (await desk.api.rpc('stand-in/state', { args: {} })).archived

  test('every feature starts', async () => {
    const report = await desk.api.command((await desk.newChat(desk.folder())).id, '/devdesk doctor')
    expect(report).toMatch(/worktree +on[^]*repl +on/)
    expect(report).not.toMatch(/missing|unavailable|failed|waiting/)
  })

  test('only the owner reaches our routes and sockets', async () => {
    const statuses = (cookie: string) =>
      Promise.all([
        rawRequest(`${desk.url}/devdesk/nothing`, { headers: { cookie } }),
        rawRequest(`${desk.url}/devdesk/socket?to=platform/feeds`, { headers: { ...UPGRADE, cookie } }),
      ]).then((responses) => responses.map(({ status }) => status))
    expect(await statuses('none=')).toEqual([403, 403])
    expect(await statuses('dsh-auth=viewer')).toEqual([403, 403])
    expect(await statuses('dsh-auth=owner')).toEqual([404, 101])
  })

  test('a chat moves to a worktree that it can commit in, and never falls back to the project', async () => {
    const repo = desk.repo()
    const chat = await desk.newChat(repo)
    const commit = bash('git add -A && git commit -qm Add && git log --format=%s -1')
    const [, log, second] = await chat.run(write('a.txt', 'a'), commit, call('create_worktree'))
    const folder = await chat.folder()
    expect([log, existsSync(join(repo, 'a.txt')), folder.startsWith(`${repo}/`)]).toEqual([
      'Add\n',
      false,
      release === '0.2.2',
    ])
    expect(second).toContain('already has a worktree')
    const remove = () => (rmSync(folder, { recursive: true }), bash('pwd; cat a.txt'))
    expect(await chat.run(remove)).toEqual([`${folder}\na`])
  })

  test("a chat that asked for DSH's own worktree gets none of ours", async () => {
    const repo = desk.repo()
    const chat = await desk.newChat(repo)
    const args = { sessionId: chat.id, type: 'plugin:forge/worktree', data: { action: 'request' } }
    await desk.api.rpc('stand-in/append', { args })
    expect(await chat.run(bash('pwd'))).toEqual([`${repo}\n`])
  })

  test('cells keep their variables and the sandbox, and an escalation goes to DSH', async () => {
    const [chat, outside] = [await desk.newChat(desk.folder(), { ptc: true }), desk.folder()]
    const escalated = { code: 'return typeof n', description: 'Look', sandbox_permissions: 'danger-full-access' }
    const { results, requests } = await chat.turn('Count.', [
      runCode('const n = 20'),
      runCode('return n + oops'),
      runCode(`await tools.edit_run_code({ edits: [{ old_string: 'oops', new_string: '22' }] })`),
      call('run_code', escalated),
      runCode(`require('node:fs').writeFileSync(${JSON.stringify(join(outside, 'x'))}, '')`),
      call('run_code', {
        code: 'await new Promise(() => setInterval(() => {}, 9))',
        description: 'Wait',
        timeoutMs: 200,
      }),
    ])
    expect(results.slice(2, 4)).toEqual(['42', 'undefined'])
    expect(results[4]).toMatch(/EACCES|EROFS|EPERM/)
    expect(results[5]).toContain('(timeout)')
    expect(requests[0].tools.map((tool) => tool.function.name)).toEqual(['run_code'])
    expect(requests[0].raw).not.toContain('inspect(')
    expect((await (await desk.newChat(desk.folder())).turn('Hello.')).requests[0].raw).not.toContain('edit_run_code')
  })

  test("a fork gets its source's variables after a restart", async () => {
    const chat = await desk.newChat(desk.folder(), { ptc: true })
    await chat.run(runCode('const kept = 7'))
    const fork = desk.chat(await desk.api.forkChat(chat.id))
    await desk.restart()
    expect((await fork.run(runCode('return kept')))[0]).toMatch(/7$/)
  })

  test('a side chat passes the archive gate, and is hidden again even after a crash', async () => {
    const chat = await desk.newChat(desk.folder())
    await chat.turn('Hello.')
    await desk.api.command(chat.id, '/btw What now?')
    const side = desk.chat((await desk.api.listChats()).find(({ id }) => id.startsWith('btw-'))!.id)
    await expect.poll(() => side.requests().length).toBe(1)
    await expect.poll(archived).toContain(side.id)
    await side.send('Think.', [() => new Promise(() => {})])
    await expect.poll(archived).not.toContain(side.id)
    await desk.restart('SIGKILL')
    await expect.poll(archived).toContain(side.id)
  })

  test.runIf(release === '0.2.2')("our tabs live in DSH's sidebar, and DSH keeps its keys", async () => {
    const chat = await desk.newChat(desk.folder())
    await chat.turn('Inherited words.', [write('made.txt', 'a')])
    const page = await desk.open({ chat: chat.id })
    const sidebar = page.getByRole('complementary', { name: 'DSH sidebar' })
    const files = page.locator('.dd-header').getByRole('button', { name: /Files/ })
    const shown = async () => ((await sidebar.isVisible()) ? sidebar.innerText() : 'collapsed')

    await files.click()
    await expect.poll(shown).toContain('made.txt')
    expect(await page.locator('.dd-column').count()).toBe(0)
    await files.click()
    await expect.poll(shown).toBe('collapsed')
    await files.click()
    await sidebar.getByRole('button', { name: 'Collapse', exact: true }).click()
    await expect.poll(() => files.getAttribute('aria-pressed')).toBe('false')

    await say(page, '/btw Own words.')
    await expect.poll(shown).toMatch(/Own words[^]*Done\./)
    expect(await sidebar.locator('[data-embedded-chat]').innerText()).not.toContain('Inherited words')
    await sidebar.getByRole('button', { name: 'Close tab' }).last().click()
    await expect.poll(shown).toContain('made.txt')
    await expect.poll(() => files.getAttribute('aria-pressed')).toBe('true')
    expect(await sidebar.locator('[data-chip]').count()).toBe(1)

    await page.keyboard.press('Control+Backquote')
    expect([await page.title(), await page.locator('.dd-dock').count()]).toEqual(["DSH's terminal", 0])
  })
})
