/** DSH 0.2 speaks the Messages protocol to its model. Tests see chat completions, which 0.1 speaks, on both. */
import type { Message, ModelRequest, ToolCall } from '../model.ts'

type Block =
  | { type: 'text'; text: string }
  | { type: 'tool_use'; id: string; name: string; input: unknown }
  | { type: 'tool_result'; tool_use_id: string; content: Message['content'] }

interface Body {
  model: string
  system?: string
  messages: { role: Message['role']; content: Block[] }[]
  tools?: { name: string; description: string; input_schema: unknown }[]
}

export const isMessagesCall = (path = ''): boolean => path.endsWith('/messages')

function messagesOf({ role, content }: Body['messages'][number]): Message[] {
  if (role !== 'assistant') {
    // The protocol joins neighbouring messages of one role, so each block was a message.
    return content.map((block) =>
      block.type === 'tool_result'
        ? { role: 'tool', content: block.content, tool_call_id: block.tool_use_id }
        : { role, content: [block] },
    )
  }
  const tool_calls = content
    .filter((block) => block.type === 'tool_use')
    .map(({ id, name, input }) => ({ id, function: { name, arguments: JSON.stringify(input) } }))
  return [{ role, content: content.filter((block) => block.type === 'text'), tool_calls }]
}

export function fromMessagesRequest(raw: string): Pick<ModelRequest, 'model' | 'messages' | 'tools'> {
  const { model, system, messages, tools = [] } = JSON.parse(raw) as Body
  return {
    model,
    messages: [...(system ? [{ role: 'system', content: system } as const] : []), ...messages.flatMap(messagesOf)],
    tools: tools.map(({ name, description, input_schema }) => ({
      function: { name, description, parameters: input_schema },
    })),
  }
}

/** The body of a streamed reply. */
export function messagesReply(texts: string[], calls: ToolCall[], promptTokens: number): string {
  const textBlock = { start: { type: 'text', text: '' }, deltas: texts.map((text) => ({ type: 'text_delta', text })) }
  const blocks = calls.map(({ tool, args }) => ({
    start: { type: 'tool_use', id: `call_${crypto.randomUUID().slice(0, 18)}`, name: tool, input: {} },
    deltas: [{ type: 'input_json_delta', partial_json: JSON.stringify(args) }],
  }))
  const events = [
    { type: 'message_start', message: { usage: { input_tokens: promptTokens, output_tokens: 0 } } },
    ...[...(texts.length > 0 ? [textBlock] : []), ...blocks].flatMap(({ start, deltas }, index) => [
      { type: 'content_block_start', index, content_block: start },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    {
      type: 'message_delta',
      delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: 1 },
    },
    { type: 'message_stop' },
  ]
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')
}
