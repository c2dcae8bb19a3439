/** Installing as a user would, into a new DSH home outside the checkout. */
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { publint } from 'publint'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { pack } from '../dev/build/pack.ts'
import { dsh, serve } from '../dev/driver/dsh.ts'
import { git, makeRepo, scratchFolder } from '../dev/driver/folders.ts'
import { ROOT } from '../dev/paths.js'

const scratch = scratchFolder('install')
afterAll(() => rmSync(scratch, { recursive: true }))

async function expectWorking(home: string) {
  expect(await dsh(home, '--profile', 'web', '--dump-config')).toMatch(/id: devdesk\s+name: dsh-devdesk/)
  const installed = join(home, 'profiles/web/node_modules/dsh-devdesk')
  const manifest = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'))
  expect(Object.keys(manifest.exports).sort()).toEqual(
    ['.', './client', './package.json', './types', './typert'].sort(),
  )
  const files = Object.values<string | object>(manifest.exports).flatMap((target) =>
    typeof target === 'string' ? target : Object.values(target),
  )
  expect([...files, 'LICENSE'].filter((file) => !existsSync(join(installed, file)))).toEqual([])

  const running = await serve(home, {})
  onTestFinished(() => running.stop())
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' }
  const { value } = await (await fetch(`${running.url}/devdesk/platform/call/describe`, request)).json()
  const on = { state: 'on' }
  expect(value.statuses).toMatchObject({ worktree: on, terminal: on, files: on, 'side-chat': on, repl: on })
  expect(await (await fetch(running.url)).text()).toContain('dsh-devdesk')
}

test('the tarball passes publint, installs with one command, and needs no build approval or download', async () => {
  const home = join(scratch, 'from tarball')
  const tarball = await pack(scratch)
  const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer } })
  expect(messages.filter(({ type }) => type !== 'suggestion')).toEqual([])
  const printed = await dsh(home, 'plugin', '--profile', 'web', 'add', '--offline', tarball)
  expect(printed).not.toMatch(/build|WARN/i)
  await expectWorking(home)
})

test('a git URL installs with one command', { timeout: 300_000 }, async () => {
  const repository = join(scratch, 'source')
  for (const file of git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file))
  }
  const url = `git+${pathToFileURL(makeRepo(repository, {})).href}`
  const home = join(scratch, 'from git')
  await dsh(home, 'plugin', '--profile', 'web', 'add', `--allow-build=dsh-devdesk@${url}`, url)
  await expectWorking(home)
})
