/** Keeps the Cordis tools in line with their setting, and warns a chat whose recorded Cordis values may be stale. */
import type { Cell, CellResult } from '../../dsh/ports/host/code-runner.ts'
import type { CordisToolsPort } from '../../dsh/ports/host/cordis-tools.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import { Failure, messageOf } from '../../platform/failure.ts'
import type { FeatureSettings } from '../../platform/host/settings/settings.ts'
import { createScope, type OwnedScope } from '../../platform/scope.ts'
import type { ReplSettings } from '../settings.ts'

const NOTICE =
  '[REPL] Recorded Cordis values prove nothing about the live process. Call a cordis_inspect tool before relying on them.'

export interface CordisWatch {
  /** Runs a cell, and adds the notice unless an inspect call has succeeded since the chat's last recovery. */
  around(cell: Cell, run: (cell: Cell) => Promise<CellResult>): Promise<CellResult>
  recovered(chat: string): void
}

export function manageCordisTools(
  scope: Scope,
  port: CordisToolsPort,
  settings: FeatureSettings<ReplSettings>,
  report: (error: unknown) => void,
): CordisWatch {
  let enabled: OwnedScope | undefined
  /** The chats that have inspected the live process, or have no records from before. */
  const current = new Set<string>()

  async function switchTo(on: boolean): Promise<void> {
    if (on === (enabled !== undefined)) return
    const previous = enabled
    const next = (enabled = on ? createScope(report) : undefined)
    current.clear()
    await previous?.close()
    try {
      if (next) await port.enable(next)
    } catch (error) {
      await switchTo(false)
      const cause = messageOf(error)
      throw new Failure(409, 'no-cordis-tools', {
        en: `The Cordis tools stay off: ${cause}`,
        zh: `Cordis 工具保持关闭：${cause}`,
      })
    }
  }

  scope.defer(() => switchTo(false))
  settings.watch(({ cordisToolsEnabled }) => switchTo(cordisToolsEnabled))
  switchTo(settings.get().cordisToolsEnabled)
    .catch(async (error: unknown) => {
      report(error)
      if (!scope.signal.aborted) await settings.set({ cordisToolsEnabled: false })
    })
    .catch(report)

  const recovered = (chat: string): void => {
    if (enabled && port.usedIn(chat)) current.delete(chat)
  }

  return {
    recovered,
    async around(cell, run) {
      if (!enabled) return run(cell)
      const { chat } = cell
      if (!current.has(chat) && !port.usedIn(chat)) current.add(chat)
      const result = await run({
        ...cell,
        async callTool(name, input) {
          const value = await cell.callTool(name, input)
          if (port.inspects(name)) current.add(chat)
          return value
        },
      })
      return current.has(chat) ? result : { ...result, output: `${NOTICE}\n${result.output}`.trimEnd() }
    },
  }
}
