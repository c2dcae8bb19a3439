/** Takes each capability from the real DSH in turn, and starts the installed plugin without it. */
import { join } from 'node:path'
import { build } from 'esbuild'
import { expect, test } from 'vitest'
import { forNode } from '../dev/build/bundlers.ts'
import { bash } from '../dev/driver/model.ts'
import { setUpDesk } from './support/desk.ts'
import { withProbe } from './support/probe.ts'

const entryPoints = [join(import.meta.dirname, 'support/capability-probe.ts')]
const { outputFiles } = await build({ ...forNode, entryPoints, external: ['dsh-devdesk'], write: false })
const desk = setUpDesk(withProbe(outputFiles[0].text, [{ id: 'devdesk', disabled: true }]))

const probe = async (body: object) =>
  (await fetch(`${desk.url}/probe`, { method: 'POST', body: JSON.stringify({ url: desk.url, ...body }) })).json()
const FEATURES = ['worktree', 'terminal', 'files', 'side-chat', 'repl']
/** Each of these matters to one feature alone. */
const OWNERS = {
  'workspaceRegistry.host.sessionPath': 'worktree',
  'subprocess.spawnTerminal': 'terminal',
  'fs.editText': 'files',
  'agents.create': 'side-chat',
  'codeRuntime.run': 'repl',
}

test('whatever needs a missing capability stays off and names it, and DSH works on', { timeout: 240_000 }, async () => {
  const chat = await desk.newChat(desk.folder())
  const paths: string[] = await probe({})
  expect(paths).toEqual(expect.arrayContaining(Object.keys(OWNERS)))

  for (const path of paths) {
    const { statuses, doctor, changed, error } = await probe({ path, chat: chat.id })
    const check = (value: unknown) => expect.soft(value, `without ${path}`)
    check(error).toBeUndefined()
    // With no home there is nowhere to keep settings, so nothing starts.
    if (path === 'dshHomePath') {
      check([statuses, doctor, changed]).toEqual([undefined, undefined, []])
      continue
    }
    if (path !== 'commands.register') check(doctor).toMatch(new RegExp(`unavailable: DSH lacks .*${path}`))
    if (/^(webServer|connection)/.test(path)) {
      check([statuses, changed]).toEqual([undefined, []])
      continue
    }
    const off = Object.keys(statuses).filter((id) => statuses[id].state !== 'on')
    check(off).not.toEqual([])
    for (const id of off) check(statuses[id]).toEqual({ state: 'unavailable', reason: expect.stringContaining(path) })
    check(changed.filter((id) => off.includes(id))).toEqual([])
    if (OWNERS[path]) check(FEATURES.filter((id) => off.includes(id))).toEqual([OWNERS[path]])
  }
  expect(await chat.run(bash('echo fine'))).toEqual(['fine\n'])
})

test('the doctor names the versions, each capability and each feature', async () => {
  const { doctor } = await probe({ path: 'nothing', chat: (await desk.newChat(desk.folder())).id })
  expect(doctor).toMatch(/^dsh-devdesk \d.*\nDSH \d\S+ \(@deepseek-ai\/dsh\)\nNode \d.*, git \d/)
  for (const id of FEATURES) expect(doctor).toMatch(new RegExp(`^  ${id} +on$`, 'm'))
  expect(doctor).toMatch(/^ {2}codeRunner +found$/m)
})
