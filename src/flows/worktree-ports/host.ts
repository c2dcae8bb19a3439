/** Each worktree has ports of its own. One flow keeps them, and one each gives them to bash, terminals and the REPL. */
import { defineFeature } from '../../platform/host/feature.ts'
import { repl } from '../../repl/host/index.ts'
import { terminal } from '../../terminal/host/index.ts'
import { worktree } from '../../worktree/host/index.ts'
import { api, type PortRange } from './protocol.ts'
import { loadRanges } from './ranges.ts'

type Variables = Record<string, string>

interface WorktreePorts {
  /** The variables for what runs in a folder: none outside a worktree, and undefined while they are not settled. */
  peek(folder: string | undefined): Variables | undefined
  /** Never rejects: a command is more useful without a port than not run. */
  of(folder: string | undefined): Promise<Variables>
}

const variablesOf = ({ first, last }: PortRange): Variables => ({ PORT: String(first), PORT_END: String(last) })

const ranges = defineFeature({
  id: 'worktree-ports',
  uses: { worktree },
  async start({ scope, store, transport, uses, report }): Promise<WorktreePorts> {
    const kept = await loadRanges({
      store,
      changed: () => served.changed('range'),
      stateOf(path) {
        const found = uses.worktree.at(path)
        return found?.path !== path ? 'gone' : found.removed ? 'removed' : 'present'
      },
    })
    const at = (folder?: string) => (folder === undefined ? undefined : uses.worktree.at(folder))
    const served = transport.serve(api, {
      range: {
        async read(path) {
          const found = at(path)
          return found && !found.removed ? kept.of(found) : null
        },
      },
    })
    uses.worktree.onReady(scope, async (ready, how) => {
      await (how === 'restored' ? kept.recheck(ready) : kept.of(ready))
      served.changed('range', ready.path)
    })
    return {
      peek(folder) {
        const found = at(folder)
        const range = found && kept.peek(found)
        return found ? range && variablesOf(range) : {}
      },
      async of(folder) {
        const found = at(folder)
        try {
          return found ? variablesOf(await kept.of(found)) : {}
        } catch (error) {
          report(error)
          return {}
        }
      },
    }
  },
})

const inCommands = defineFeature({
  id: 'worktree-ports-commands',
  uses: { ranges, worktree },
  ports: ['commandEnvironment', 'turnGate'],
  start({ ports, uses, desks, prompt }) {
    ports.commandEnvironment.add((chat) => uses.ranges.peek(desks.peek(chat)?.folder))
    // A process cannot wait for its environment, so the tool that starts it does.
    ports.turnGate.hold(({ before, folder }) =>
      before === 'tool' && !uses.ranges.peek(folder) ? () => uses.ranges.of(folder).then(() => {}) : undefined,
    )
    prompt.section(({ folder }) =>
      folder && uses.worktree.at(folder) ? 'Run servers on $PORT to $PORT_END.' : undefined,
    )
  },
})

const inTerminals = defineFeature({
  id: 'worktree-ports-terminal',
  uses: { ranges, terminal },
  start({ scope, uses, desks }) {
    uses.terminal.addEnvironment(scope, async (chat) => uses.ranges.of((await desks.find(chat))?.folder))
  },
})

const inRepl = defineFeature({
  id: 'worktree-ports-repl',
  uses: { ranges, repl },
  start({ scope, uses, desks }) {
    uses.repl.contributeEnvironment(scope, (chat) => uses.ranges.of(desks.peek(chat)?.folder))
  },
})

export const worktreePorts = [ranges, inCommands, inTerminals, inRepl]
