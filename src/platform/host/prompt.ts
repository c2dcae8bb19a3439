/**
 * The one composer of what we add to model requests. The result depends only on the seat and the settings,
 * never on the order in which features started. Whatever changes during a chat goes in a note instead.
 */
import * as z from 'zod'
import type { PromptPort, Seat, ToolCall } from '../../dsh/ports/host/prompt.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import { createRegistry } from '../registry.ts'

export interface Tool<Input extends z.ZodObject> {
  name: string
  description: string
  input: Input
  run(input: z.output<Input>, call: ToolCall): Promise<string>
}

export interface Prompt {
  /** `text` must be a pure function of the seat and the settings. */
  section(text: (seat: Seat) => string | undefined): void
  /** Every chat gets the tool, so that parents and side chats have one tool list; check the caller in `run`. */
  tool<Input extends z.ZodObject>(tool: Tool<Input>): void
}

/** Each byte is paid for on every request, so bounds are enforced but not advertised. */
const ADVERTISED = new Set(['type', 'properties', 'required', 'items', 'enum', 'description'])

function parametersOf(input: z.ZodObject): Record<string, unknown> {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    override({ jsonSchema }) {
      for (const key of Object.keys(jsonSchema)) if (!ADVERTISED.has(key)) delete jsonSchema[key]
    },
  })
  return schema
}

export function createComposer(
  port: PromptPort,
  report: (error: unknown) => void,
): (id: string, scope: Scope) => Prompt {
  const sections = createRegistry<{ id: string; text(seat: Seat): string | undefined }>()
  port.section((seat) =>
    sections
      .get()
      .toSorted((a, b) => Number(a.id > b.id) - Number(a.id < b.id))
      .flatMap((section) => {
        try {
          return section.text(seat) || []
        } catch (error) {
          report(error)
          return []
        }
      })
      .join('\n\n'),
  )
  return (id, scope) => ({
    section: (text) => sections.add(scope, { id, text }),
    tool(tool) {
      const { name, description, input } = tool
      const run = async (given: unknown, call: ToolCall): Promise<string> => {
        const parsed = input.safeParse(given)
        if (!parsed.success) throw new Error(`Invalid arguments for ${name}:\n${z.prettifyError(parsed.error)}`)
        return tool.run(parsed.data, call)
      }
      scope.defer(port.tool({ name, description, parameters: parametersOf(input), run }))
    },
  })
}
