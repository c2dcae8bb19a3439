import { existsSync } from 'node:fs'
import type { Adapter } from '../../common/adapter.ts'
import { wrapMethod } from '../../common/cordis.ts'
import { liveAgent } from '../../common/host/agent.ts'
import { passageOf, turnGateOver } from '../../common/host/turn-gate.ts'
import type { TurnGatePort } from '../../ports/host/turn-gate.ts'
import { resumer } from './sessions.ts'
import { askedDshForWorktree, directories } from './working-directory.ts'

const shared = turnGateOver(resumer)

export const turnGate: Adapter<TurnGatePort> = {
  needs: [...shared.needs, 'workingDirectory.get', 'workingDirectory.ensure'],
  open(ctx, scope) {
    const gate = shared.open(ctx, scope)
    return {
      ...gate,
      hold(ask) {
        // A chat never gets two worktrees: one that DSH moves, or has moved, is not new to us.
        const check: typeof ask = (passage) => {
          const agent = liveAgent(ctx, passage.chat)
          if (askedDshForWorktree(agent)) return undefined
          return ask({ ...passage, fresh: passage.fresh && passage.folder === agent?.session.header.cwd })
        }
        gate.hold(check)
        // DSH would let the chat carry on in the main checkout. It stays where it is while the gate has work to do there.
        wrapMethod(scope, directories(ctx), 'ensure', (ensure) => async (agent, signal) => {
          const folder = directories(ctx).get(agent.session)
          return !existsSync(folder) && check(passageOf(ctx, agent, 'request')) ? folder : ensure(agent, signal)
        })
      },
    }
  },
}
