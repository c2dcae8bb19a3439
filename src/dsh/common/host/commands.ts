import type { Command, CommandsPort } from '../../ports/host/commands.ts'
import type { Adapter } from '../adapter.ts'
import { service, wrapMethod, type Cordis } from '../cordis.ts'
import type { Agent } from './agent.ts'
import { languageOf, onLanguageChange, type Language } from './language.ts'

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

function definitionOf(command: Command, language: Language): Parameters<Commands['register']>[0] {
  const { name, description, hint } = command
  const explain = (error: unknown): string =>
    error instanceof Error
      ? ((error as { text?: Command['description'] }).text?.[language] ?? error.message)
      : String(error)
  return {
    name,
    description: description[language],
    ...(hint && { input: { hint: hint[language] } }),
    handler: ({ agent, rawInput, signal }) =>
      command.run({ chat: agent.id, text: rawInput.trim(), signal }).then(
        (text) => ({ kind: 'success', text }),
        (error: unknown) => ({ kind: 'error', text: explain(error) }),
      ),
  }
}

export const commands: Adapter<CommandsPort> = {
  needs: ['commands.register'],
  open(ctx, scope) {
    const registry = service<Commands>(ctx, 'commands')
    const added = new Map<string, { command: Command; remove(): void }>()

    function add(command: Command): boolean {
      if (isTakenInPage(ctx, command.name)) return false
      const definition = definitionOf(command, languageOf(ctx))
      OURS.add(definition)
      try {
        added.set(command.name, { command, remove: registry.register(definition) })
        return true
      } catch (error) {
        if (isClash(error)) return false
        throw error
      }
    }

    function remove(name: string): void {
      added.get(name)?.remove()
      added.delete(name)
    }

    // A plugin that loads after us would fail on a name that we hold, so we give the name up.
    wrapMethod(scope, registry, 'register', (register) => (definition) => {
      try {
        return register(definition)
      } catch (error) {
        if (!added.has(definition.name) || !isClash(error) || OURS.has(definition)) throw error
        remove(definition.name)
        return register(definition)
      }
    })
    // DSH keeps one description of a command.
    onLanguageChange(ctx, scope, () => {
      for (const { command } of Array.from(added.values())) {
        remove(command.name)
        add(command)
      }
    })
    scope.defer(() => added.forEach((_, name) => remove(name)))
    return { add }
  },
}
