import type { CommandsPort } from '../../ports/host/commands.ts'
import type { Adapter } from '../adapter.ts'
import { service, wrapMethod, type Cordis } from '../cordis.ts'
import type { Agent } from './agent.ts'

interface Commands {
  register(definition: {
    name: string
    description: string
    input?: { hint: string }
    handler(call: {
      agent: Agent
      rawInput: string
      signal: AbortSignal
    }): Promise<{ kind: 'success' | 'error'; text: string }>
  }): () => void
}

interface Loader {
  entries?(): Iterable<{ disabled?: boolean; options: { name?: string } }>
}

/** Commands that one of DSH's packages adds in the page, where a clash with a host's command is an error. */
const PAGE_COMMANDS = new Map([['side', '@deepseek-ai/dsh-client-ui-sidechat']])

function isTakenInPage(ctx: Cordis, name: string): boolean {
  const owner = PAGE_COMMANDS.get(name)
  const entries = owner ? ((ctx.get('loader') as Loader | undefined)?.entries?.() ?? []) : []
  return [...entries].some((entry) => entry.options.name === owner && !entry.disabled)
}

const isClash = (error: unknown): boolean => /already registered/.test(String(error))
const OURS = new WeakSet<object>()

export const commands: Adapter<CommandsPort> = {
  needs: ['commands.register'],
  open(ctx, scope) {
    const registry = service<Commands>(ctx, 'commands')
    const added = new Map<string, () => void>()
    // A plugin that loads after us would fail on a name that we hold, so we give the name up.
    wrapMethod(scope, registry, 'register', (register) => (definition) => {
      try {
        return register(definition)
      } catch (error) {
        const remove = added.get(definition.name)
        if (!remove || !isClash(error) || OURS.has(definition)) throw error
        remove()
        return register(definition)
      }
    })
    return {
      add(command) {
        const { name, description, hint } = command
        if (isTakenInPage(ctx, name)) return false
        const definition: Parameters<Commands['register']>[0] = {
          name,
          description,
          ...(hint === undefined ? {} : { input: { hint } }),
          handler: ({ agent, rawInput, signal }) =>
            command.run({ chat: agent.id, text: rawInput.trim(), signal }).then(
              (text) => ({ kind: 'success', text }),
              (error: unknown) => ({ kind: 'error', text: error instanceof Error ? error.message : String(error) }),
            ),
        }
        OURS.add(definition)
        try {
          const remove = registry.register(definition)
          added.set(name, remove)
          scope.defer(remove)
          return true
        } catch (error) {
          if (isClash(error)) return false
          throw error
        }
      },
    }
  },
}
