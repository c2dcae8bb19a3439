/** After llm/llm-deepseek/src/{adapter,serialize,translate}.ts. */

function blocksOf({ role, content, toolCallId }) {
  if (role === 'tool') return [{ type: 'tool_result', tool_use_id: toolCallId, content }]
  return content.map((block) =>
    block.type === 'tool-call'
      ? { type: 'tool_use', id: block.id, name: block.name, input: JSON.parse(block.arguments) }
      : block,
  )
}

export async function* streamReply({ sessionId, model, system, messages, tools, signal }) {
  const calls = messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool-call')
  if (calls.some(({ id }) => !messages.some(({ toolCallId }) => toolCallId === id)))
    throw new Error('DeepSeek Messages tool calls need immediate results')
  const body = {
    model,
    system,
    messages: messages.map((message) => ({
      role: message.role === 'tool' ? 'user' : message.role,
      content: blocksOf(message),
    })),
    tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
  }
  const headers = { 'x-deepseek-harness-session-id': sessionId }
  const url = `${process.env.DEEPSEEK_BASE_URL}/v1/messages`
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body), signal })
  let block
  for (const [, data] of (await response.text()).matchAll(/^data: (.*)$/gm)) {
    const { type, index, content_block: start, delta } = JSON.parse(data)
    if (start)
      block = start.type === 'text' ? start : { type: 'tool-call', id: start.id, name: start.name, arguments: '' }
    if (delta?.type === 'text_delta') {
      block.text += delta.text
      yield { type: 'text-delta', index, text: delta.text }
    }
    if (delta?.type === 'input_json_delta') {
      block.arguments += delta.partial_json
      yield { type: 'tool-call-delta', index, id: block.id, name: block.name, argumentsDelta: delta.partial_json }
    }
    if (type === 'content_block_stop') yield { type: 'block-end', index, block }
  }
  yield { type: 'finish' }
}
