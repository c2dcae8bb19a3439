/** The persistent REPL on the host. The kernels' code loads when a chat first needs it. */
import { setTimeout as delay } from 'node:timers/promises'
import type { Scope } from '../../dsh/ports/scope.ts'
import { defineFeature } from '../../platform/host/feature.ts'
import { createRegistry } from '../../platform/registry.ts'
import { replApi } from '../protocol.ts'
import { replSettings } from '../settings.ts'
import { manageCordisTools } from './cordis.ts'
import type { Pool } from './pool.ts'
import { editToolWording, wording } from './wording.ts'

type Environment = Record<string, string>
type EnvironmentSource = (chat: string) => Environment | undefined | Promise<Environment | undefined>

export interface Repl {
  /**
   * Replaces the variables of `to` with a copy of those of `from`, as of its last finished cell. It never waits for a
   * running cell, and imports resolve from the folder of `to`. False if `from` has none. Await it before prompting `to`.
   */
  copyVariables(from: string, to: string): Promise<boolean>
  /** Adds environment variables to chats' kernels. `source` is asked before every cell, so it must be quick. */
  contributeEnvironment(scope: Scope, source: EnvironmentSource): void
  kernelOf(chat: string): 'none' | 'idle' | 'running'
  /** Interrupts a running cell, saves the variables and ends the process. If they cannot be saved, it rejects and stays. */
  saveAndStop(chat: string): Promise<void>
}

/** Starting and restoring a kernel keeps the host busy, so the request to the model leaves first. */
const REQUEST_FIRST_MS = 100

export const repl = defineFeature({
  id: 'repl',
  settings: replSettings,
  ports: ['codeRunner', 'sandbox', 'cordisTools'],
  start({ scope, ports, store, settings, transport, chats, desks, report }): Repl {
    const sources = createRegistry<EnvironmentSource>()
    let loading: Promise<Pool> | undefined
    let loaded: Pool | undefined
    const pool = (): Promise<Pool> =>
      (loading ??= import('./pool.ts').then(({ Pool }) => {
        loaded = new Pool(store, {
          chats,
          desks,
          log: ports.codeRunner,
          sandbox: ports.sandbox,
          settings: () => settings.get(),
          async environmentOf(chat) {
            const parts = await Promise.all(sources.get().map(async (source) => source(chat)))
            return Object.assign({}, ...parts) as Environment
          },
          changed: (chat) => served.changed('view', chat),
          recovered: (chat) => cordis.recovered(chat),
          report,
        })
        return loaded
      }))
    scope.defer(async () => (await loading)?.close())

    async function saveAndStop(chat: string): Promise<void> {
      const repl = loaded?.peek(chat)
      if (repl?.busy) repl.interrupt()
      await repl?.sleep()
    }

    const cordis = manageCordisTools(scope, ports.cordisTools, settings, report)
    const served = transport.serve(replApi, {
      offered: { read: (chat) => ports.codeRunner.writesCells(chat) },
      view: { read: async (chat) => (await pool()).of((await desks.get(chat)).chat).view() },
      wake: async ({ chat }) => (await pool()).of((await chats.load((await desks.get(chat)).chat)).id).wake(),
      interrupt: ({ chat }) => loaded?.peek(chat)?.interrupt(),
      reset: async ({ chat }) => (await pool()).reset((await desks.get(chat)).chat),
    })

    ports.codeRunner.takeOver({
      wording,
      editTool: { ...editToolWording, revise: async (...args) => (await import('./edits.ts')).revise(...args) },
      expect(chat) {
        // Whatever keeps a kernel from starting is told in the result of the first cell.
        if (!loaded?.peek(chat)?.awake)
          delay(REQUEST_FIRST_MS, undefined, { signal: scope.signal })
            .then(pool)
            .then((repls) => (chats.isRunning(chat) ? repls.of(chat).wake() : undefined))
            .catch(() => {})
      },
      run: (cell) => cordis.around(cell, async (watched) => (await pool()).of(cell.chat).run(watched)),
    })

    settings.watch(() => loaded?.settingsChanged())
    chats.on('opened', ({ chat }) => served.changed('offered', chat.id))
    chats.on('turn-start', ({ chat }) => served.changed('offered', chat.id))
    chats.on('turn-end', ({ chat }) => void loaded?.peek(chat.id)?.turnEnded().catch(report))
    chats.on('permission', ({ chat, permission }) => {
      loaded?.peek(chat.id)?.permissionChanged(permission).catch(report)
    })
    chats.on('closed', ({ chat }) => void loaded?.remove(chat.id).catch(report))
    // Now, before the parent's later turns push out the snapshot of the fork point.
    desks.on(scope, 'forked', async ({ chat, inherited }) => {
      if (inherited > 0 && ports.codeRunner.cellsOf(chat).length > 0) (await pool()).of(chat)
    })
    desks.on(scope, 'released', ({ chat }) => saveAndStop(chat))

    return {
      copyVariables: async (from, to) => (await pool()).copy(from, to),
      contributeEnvironment: (owner, source) => sources.add(owner, source),
      kernelOf(chat) {
        const repl = loaded?.peek(chat)
        return repl?.busy ? 'running' : repl?.awake ? 'idle' : 'none'
      },
      saveAndStop,
    }
  },
})
