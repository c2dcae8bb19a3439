/** The `terminalPanel` API for other plugins. Each method works while the feature behind it is on. */
import { resolve } from 'node:path'
import * as z from 'zod'
import { files } from '../../files/host/index.ts'
import { defineFeature } from '../../platform/host/feature.ts'
import { expandHome } from '../../platform/host/home-path.ts'
import { createRegistry, type Registry } from '../../platform/registry.ts'
import { noTab } from '../../terminal/host/failures.ts'
import { terminal } from '../../terminal/host/index.ts'
import type { TerminalTab, Terminals } from '../../terminal/host/types.ts'
import { size, type Size } from '../../terminal/protocol.ts'
import { shape } from './shape.ts'
import type { TerminalPanelMethods as Methods, TerminalSession, TerminalStatus } from './types.ts'

type Handlers = {
  [Name in keyof Methods]?: (
    ...args: [...Required<Parameters<Methods[Name]>>, AbortSignal]
  ) => ReturnType<Methods[Name]> | Promise<ReturnType<Methods[Name]>>
}

const OK = { ok: true } as const

function checked(wanted: Size): Size {
  const { data, error } = size.safeParse(wanted)
  if (error) throw new Error(`Bad terminal size: ${z.prettifyError(error)}`)
  return data
}

async function statusOf({ info, exited }: TerminalTab): Promise<TerminalStatus> {
  return info.status.kind === 'running' ? info.status : { kind: 'exited', ...(await exited) }
}

async function sessionOf(tab: TerminalTab): Promise<TerminalSession> {
  const { id, pid = 0, shell, name, cwd } = tab.info
  return { id, pid, shell, cwd, status: await statusOf(tab), ...(name !== undefined && { name }) }
}

function terminalMethods(terminals: Terminals): Handlers {
  /** A stored tab that has not run since the host started is no session. */
  const sessions = (): TerminalTab[] => terminals.all().filter(({ info }) => info.pid !== undefined)
  const find = (id: string): TerminalTab | undefined => sessions().find(({ info }) => info.id === id)
  function get(id: string): TerminalTab {
    const tab = find(id)
    if (!tab) throw noTab(id)
    return tab
  }
  return {
    async spawn({ argv, cwd, cols, rows, name }, signal) {
      const folder = resolve(expandHome(cwd || '~'))
      const tab = await terminals.open({ argv, cwd: folder, name, size: checked({ cols, rows }) })
      // A caller that has given up will never learn the id.
      if (signal.aborted) await tab.close()
      return sessionOf(tab)
    },
    write(id, text, submit) {
      get(id).write(submit ? `${text}\r` : text)
      return OK
    },
    async read(id) {
      const tab = get(id)
      // In this order, a session that is reported as exited has nothing left to read.
      const status = await statusOf(tab)
      return { delta: tab.read(), status }
    },
    signal: async (id, signal) => ({ delivered: true, targetPgid: await get(id).signal(signal) }),
    async terminate(id) {
      await get(id).terminate()
      return OK
    },
    list: async () => ({ sessions: await Promise.all(sessions().map(sessionOf)) }),
    async dispose(id) {
      await find(id)?.close()
      return OK
    },
    resize(id, cols, rows) {
      get(id).resize(checked({ cols, rows }))
      return OK
    },
  }
}

const panel = defineFeature({
  id: 'terminal-panel',
  ports: ['remote'],
  start({ ports }): Registry<Handlers> {
    const offered = createRegistry<Handlers>()
    ports.remote.serve(shape, (method, args, signal) => {
      const name = method as keyof Methods
      const handler = offered.get().find((handlers) => handlers[name])?.[name]
      if (!handler) throw new Error(`The ${name === 'readFile' ? 'Files' : 'Terminal'} feature of dsh-devdesk is off.`)
      return (handler as (...all: unknown[]) => unknown)(...args, signal)
    })
    return offered
  },
})

export const terminalPanel = [
  panel,
  defineFeature({
    id: 'terminal-panel-terminals',
    uses: { panel, terminal },
    start: ({ scope, uses }) => uses.panel.add(scope, terminalMethods(uses.terminal)),
  }),
  defineFeature({
    id: 'terminal-panel-files',
    uses: { panel, files },
    start: ({ scope, uses }) => uses.panel.add(scope, { readFile: (path, cwd) => uses.files.readFile(path, cwd) }),
  }),
]
