import type { CommandsPort } from '../../ports/host/commands.ts'
import type { Adapter } from '../adapter.ts'
import { service } from '../cordis.ts'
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

export const commands: Adapter<CommandsPort> = {
  needs: ['commands.register'],
  open: (ctx, scope) => ({
    add(command) {
      const { name, description, hint } = command
      try {
        const remove = service<Commands>(ctx, 'commands').register({
          name,
          description,
          ...(hint === undefined ? {} : { input: { hint } }),
          handler: ({ agent, rawInput, signal }) =>
            command.run({ chat: agent.id, text: rawInput.trim(), signal }).then(
              (text) => ({ kind: 'success', text }),
              (error: unknown) => ({ kind: 'error', text: error instanceof Error ? error.message : String(error) }),
            ),
        })
        scope.defer(remove)
        return true
      } catch (error) {
        if (/already registered/.test(String(error))) return false
        throw error
      }
    },
  }),
}
