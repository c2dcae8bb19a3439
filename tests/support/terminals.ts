/** The terminal's host half on DSH's own PTY service, with no server or page around it. */
import { rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { scratchFolder, writeFiles, type Files } from '../../dev/driver/folders.ts'
import { until } from '../../dev/driver/until.ts'
import { ROOT } from '../../dev/paths.js'
import { pty } from '../../src/dsh/common/host/pty.ts'
import { createStore } from '../../src/platform/host/store.ts'
import { createScope } from '../../src/platform/scope.ts'
import { terminal } from '../../src/terminal/host/index.ts'

const fromDsh = createRequire(join(ROOT, 'dev/host/node_modules/.pnpm/node_modules/index.js'))

export async function setUpTerminals(shell = '/bin/bash', userFiles: Files = { '.bash_profile': "PS1='$ '\n" }) {
  // The shells must read these paths as text.
  const scratch = scratchFolder('terminal $(false) `x` 目录')
  const [home, folder] = [join(scratch, 'home'), join(scratch, 'project')]
  writeFiles(home, userFiles)
  writeFiles(folder, { 'sub 100%41/file': '' })
  for (const [name, value] of Object.entries({ HOME: home, SHELL: shell, LANG: 'C.UTF-8' })) vi.stubEnv(name, value)
  for (const name of ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'ZDOTDIR']) vi.stubEnv(name, undefined)
  const ctx = new (fromDsh('@deepseek-ai/cordis').Context)()
  const subprocess = await ctx.plugin(fromDsh('@deepseek-ai/dsh-subprocess-local').default)
  onTestFinished(() => subprocess.dispose())
  const errors: unknown[] = []
  const report = (error) => errors.push(error)
  const store = createStore(join(scratch, 'store'), report)
  const used = new Set<{ folder: string }>()
  const use = (path: string) => {
    const entry = { folder: path }
    used.add(entry)
    return () => used.delete(entry)
  }

  /** Each start is a new host on the same store. */
  function start() {
    const scope = createScope(report)
    let calls
    const terminals = terminal.start({
      scope,
      store,
      report,
      ports: { pty: pty.open(ctx, scope) },
      settings: { get: () => ({ shell: '', integration: true }) },
      desks: { get: async (chat) => ({ folder: chat === 'homeless' ? undefined : folder }), use, on() {}, claim() {} },
      transport: { serve: (_api, handlers) => ((calls = handlers), { changed() {} }), socket() {} },
    })
    onTestFinished(() => scope.close())
    return { terminals, scope, calls }
  }

  onTestFinished(() => {
    vi.unstubAllEnvs()
    rmSync(scratch, { recursive: true, force: true })
    if (errors.length > 0) throw errors[0]
  })
  return { ...start(), start, home, folder, store, used }
}

export const shows = (tab, pattern: RegExp) =>
  until(`the tab to show ${pattern}`, async () => pattern.exec(await tab.text()), 20_000)
