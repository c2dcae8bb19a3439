/** A scripted model: a loopback server that streams replies. It is the only thing that tests fake. */
import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { fromMessagesRequest, isMessagesCall, messagesReply } from './generation.ts'

export interface ToolCall {
  tool: string
  args: unknown
}

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool'
  content: string | { type: string; text?: string }[] | null
  tool_calls?: { id: string; function: { name: string; arguments: string } }[]
  tool_call_id?: string
}

export interface ModelRequest {
  chat: string
  purpose: 'turn' | 'title' | 'compaction'
  raw: string
  model: string
  messages: Message[]
  tools: { function: { name: string; description: string; parameters: unknown } }[]
  /** When the request had arrived and when its reply was sent, on `performance.now()`. */
  receivedAt: number
  repliedAt?: number
}

/** Text ends the turn; tool calls lead to another request. An array is one reply with several parts, streamed in turn. */
export type Reply = string | ToolCall | (string | ToolCall)[]
export type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>)

export interface Model {
  url: string
  /** The requests of turns, oldest first. Empty it to save memory. */
  requests: ModelRequest[]
  /**
   * Once the newest user message that contains `cue` has been answered n times, step n comes next.
   * After the last step, or with no cue in sight, the reply is `fallback`. A later script wins.
   */
  script(cue: string, steps: Step[]): void
  fallback: Step
  /** The prompt size to report, for tests that need a nearly full context window. */
  promptTokens: (request: ModelRequest) => number
  close(): Promise<void>
}

export const call = (tool: string, args: unknown = {}): ToolCall => ({ tool, args })
export const bash = (command: string): ToolCall => call('bash', { command, description: 'Run a command' })
export const runCode = (code: string): ToolCall => call('run_code', { code, description: 'Run a cell' })
export const write = (path: string, content: string): ToolCall => call('write', { file_path: path, content })

export function textOf({ content }: Message): string {
  return typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('')
}

function stream(response: ServerResponse, reply: Reply, promptTokens: number): void {
  const parts = [reply].flat()
  const calls = parts.filter((part) => typeof part !== 'string')
  const texts = parts.filter((part) => typeof part === 'string')
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  if (isMessagesCall(response.req.url)) return void response.end(messagesReply(texts, calls, promptTokens))
  const tool_calls = calls.map(({ tool, args }, index) => ({
    index,
    id: `call_${crypto.randomUUID().slice(0, 18)}`,
    type: 'function',
    function: { name: tool, arguments: JSON.stringify(args) },
  }))
  const usage = { prompt_tokens: promptTokens, completion_tokens: 1, total_tokens: promptTokens + 1 }
  const chunks = [
    ...texts.map((content) => ({ choices: [{ index: 0, delta: { content } }] })),
    { choices: [{ index: 0, delta: { role: 'assistant', content: '', tool_calls } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }], usage },
  ]
  response.end([...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''))
}

export async function startModel(port = 0): Promise<Model> {
  const scripts: { cue: string; steps: Step[] }[] = []

  function stepFor({ purpose, messages }: ModelRequest): Step {
    if (purpose !== 'turn') return purpose === 'title' ? 'Scripted chat' : 'A scripted summary of the conversation.'
    let answered = 0
    for (const message of messages.toReversed()) {
      if (message.role === 'assistant') answered++
      const script = message.role === 'user' && scripts.findLast(({ cue }) => textOf(message).includes(cue))
      if (script) return script.steps[answered] ?? model.fallback
    }
    return model.fallback
  }

  const server = createServer((incoming, response) => {
    const answer = async (): Promise<void> => {
      const raw = await readText(incoming)
      const receivedAt = performance.now()
      const {
        messages,
        tools = [],
        model: name,
      } = (isMessagesCall(incoming.url) ? fromMessagesRequest(raw) : JSON.parse(raw)) as Partial<ModelRequest> &
        Pick<ModelRequest, 'messages' | 'model'>
      const purpose = incoming.headers['x-deepseek-harness-compact']
        ? 'compaction'
        : tools.length > 0
          ? 'turn'
          : 'title'
      const chat = String(incoming.headers['x-deepseek-harness-session-id'])
      const request: ModelRequest = { chat, purpose, raw, model: name, messages, tools, receivedAt }
      if (purpose === 'turn') model.requests.push(request)
      const step = stepFor(request)
      const reply = typeof step === 'function' ? await step(request) : step
      request.repliedAt = performance.now()
      stream(response, reply, model.promptTokens(request))
    }
    answer().catch((error: unknown) =>
      response.writeHead(400).end(JSON.stringify({ error: { message: String(error) } })),
    )
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')

  const model: Model = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    fallback: 'Done.',
    promptTokens: ({ raw }) => Math.ceil(raw.length / 4),
    script: (cue, steps) => void scripts.push({ cue, steps }),
    async close() {
      server.closeAllConnections()
      await once(server.close(), 'close')
    },
  }
  return model
}
