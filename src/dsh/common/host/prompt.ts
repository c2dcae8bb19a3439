import type { PromptPort } from '../../ports/host/prompt.ts'
import type { Adapter } from '../adapter.ts'
import { service } from '../cordis.ts'
import { folderOf, presetOf, type Agent } from './agent.ts'

interface SystemPrompt {
  section(section: { name: string; order: number; text: string }): () => void
  variable(name: string, provide: (context: { agent?: Agent }) => string): () => void
}

export interface ToolExecution {
  callId: string
  agent?: Agent
  signal: AbortSignal
}

interface Tools {
  register(definition: {
    name: string
    description: string
    parameters: Record<string, unknown>
    output: { schema: { type: 'string' }; render(args: unknown, value: string): { type: 'text'; text: string }[] }
    execute(args: unknown, execution: ToolExecution): Promise<string>
  }): () => void
}

/** After DSH's own sections, so that chats in different folders share the longest prefix. */
const ORDER = 900

export const prompt: Adapter<PromptPort> = {
  needs: ['systemPrompt.section', 'systemPrompt.variable', 'tools.register'],
  open: (ctx, scope) => ({
    section(text) {
      const prompts = service<SystemPrompt>(ctx, 'systemPrompt')
      const provide = ({ agent }: { agent?: Agent }): string =>
        agent ? text({ folder: folderOf(ctx, agent.session), preset: presetOf(ctx, agent) }) : ''
      // A section's text is a template, but a variable's value is not: `{{x}}` in a path stays text.
      scope.defer(prompts.variable('devdesk', provide))
      scope.defer(prompts.section({ name: 'devdesk', order: ORDER, text: '{{devdesk}}' }))
    },
    tool: (tool) =>
      service<Tools>(ctx, 'tools').register({
        name: tool.name,
        description: tool.description,
        parameters: tool.parameters,
        output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
        async execute(args, execution) {
          const { agent, callId, signal } = execution
          if (!agent) throw new Error(`${tool.name} can only be called from a chat.`)
          return tool.run(args, { chat: agent.id, callId, signal, handle: execution })
        },
      }),
  }),
}
