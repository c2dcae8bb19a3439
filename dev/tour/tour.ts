/** The offline tour: a scripted model that walks through the features with real tool calls. It keeps no state. */
import {
  bash,
  call,
  runCode,
  startModel,
  textOf,
  write,
  type Model,
  type ModelRequest,
  type Reply,
} from '../driver/model.ts'
import * as content from './content.ts'

export const LABEL = 'Offline scripted model'

/** The profile rows that make DSH's model picker say what is answering. */
export const TOUR_ROWS = [{ id: 'llm-deepseek', config: { models: [{ id: 'deepseek-v4-flash', name: LABEL }] } }]

/** A scene's steps, in order. Each gets the results of the tools that the scene has called so far. */
type Scene = ((results: string[]) => Reply)[]

const say = (text: string): string => `_${LABEL}._ ${text}`
const fenced = (text = ''): string => `\n\n\`\`\`\`\n${text.trim()}\n\`\`\`\``

const OPENING: Scene = [
  () => [say('I follow a script, but my tool calls are real.'), bash('git branch --show-current 2>/dev/null || true')],
  () => [
    write(content.PRICE_FILE, content.priceModule(content.UNROUNDED)),
    write(content.CHECK_FILE, content.CHECK),
    write(content.NOTES_FILE, content.NOTES),
  ],
  ([branch = '']) => say(content.features(/^\S+$/.exec(branch.trim())?.[0] ?? '')),
]

const rewrite = (body: string, closing: string): Scene => [
  () => call('read', { file_path: content.PRICE_FILE }),
  () => write(content.PRICE_FILE, content.priceModule(body)),
  () => bash(`node ${content.CHECK_FILE}`),
  (results) => say(closing + fenced(results.at(-1))),
]

const READ_TERMINAL: Scene = [
  () => call('read_terminal'),
  ([tabs = '']) => {
    const [tab] = /\d+/.exec(tabs) ?? []
    return tab ? call('read_terminal', { tab: Number(tab), lines: 15 }) : say(`No tab is shared yet.${fenced(tabs)}`)
  },
  (results) => say(`This is what I can see:${fenced(results.at(-1))}`),
]

const REPL: Scene = [
  ...content.CELLS.map((cell) => () => runCode(cell)),
  (results) =>
    say(
      `The second cell used a variable and an import from the first. **Variables**, in the header, lists them.${fenced(results.at(-1))}`,
    ),
]

function sideAnswer({ messages }: ModelRequest): Scene {
  const calls = messages.flatMap((message) => message.tool_calls ?? []).map((made) => made.function.name)
  const first = messages.find(({ role }) => role === 'user')
  const opening = first ? textOf(first).slice(0, 200) : ''
  return [
    () =>
      say(
        `I can see the main chat. It has made ${calls.length} tool calls (${[...new Set(calls)].join(', ')}), and began with:${fenced(opening)}`,
      ),
  ]
}

function sceneOf(request: ModelRequest, said: string, first: boolean): Scene {
  const tools = request.tools.map((tool) => tool.function.name)
  if (request.chat.startsWith('btw-')) {
    const attempt = tools.includes('write') && /toFixed/i.test(said)
    return attempt
      ? rewrite(content.WITH_TO_FIXED, 'This attempt rounds with `toFixed`. Compare it above.')
      : sideAnswer(request)
  }
  if (tools.includes('run_code')) return REPL
  if (first) return OPENING
  if (said.includes(content.CHECK_FILE))
    return rewrite(content.ROUNDED, 'The result was not rounded. **Files** shows the diff.')
  return /read my terminal/i.test(said) ? READ_TERMINAL : [() => say(content.FLOWS)]
}

export function tourReply(request: ModelRequest): Reply {
  const { messages } = request
  // The turn is what follows the last reply that called no tool.
  const ended = messages.findLastIndex(({ role, tool_calls }) => role === 'assistant' && !tool_calls?.length)
  const turn = messages.slice(ended + 1)
  const said = turn
    .filter(({ role }) => role === 'user')
    .map(textOf)
    .join('\n')
  const scene = sceneOf(request, said, ended < 0)
  const step = scene[turn.filter(({ role }) => role === 'assistant').length] ?? scene.at(-1)!
  return step(turn.filter(({ role }) => role === 'tool').map(textOf))
}

export async function startTour(): Promise<Model> {
  const model = await startModel()
  model.fallback = (request) => {
    // Nobody reads the recorded requests here, and each holds a whole conversation.
    model.requests.length = 0
    return tourReply(request)
  }
  return model
}
