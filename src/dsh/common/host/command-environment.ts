/**
 * DSH's own registry takes only names that start with `DSH_`, and a persistent shell does not ask it.
 * In both generations, every shell of an agent reaches `subprocess` with its chat's id in the environment.
 */
import type { CommandEnvironmentPort } from '../../ports/host/command-environment.ts'
import type { Adapter } from '../adapter.ts'
import { service, wrapMethod } from '../cordis.ts'

type Spawn = (spec: { env?: Record<string, string | undefined> }, ...rest: unknown[]) => unknown

export const commandEnvironment: Adapter<CommandEnvironmentPort> = {
  needs: ['subprocess.spawn', 'subprocess.spawnTerminal'],
  open: (ctx, scope) => ({
    add(variablesFor) {
      const subprocess = service<Record<'spawn' | 'spawnTerminal', Spawn>>(ctx, 'subprocess')
      for (const name of ['spawn', 'spawnTerminal'] as const) {
        wrapMethod(scope, subprocess, name, (spawn) => (spec, ...rest) => {
          const chat = spec.env?.DSH_SESSION_ID
          const added = chat === undefined ? undefined : variablesFor(chat)
          return spawn(added ? { ...spec, env: { ...added, ...spec.env } } : spec, ...rest)
        })
      }
    },
  }),
}
