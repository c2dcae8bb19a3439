/** Drives one chat through DSH's API, with the scripted model on the other side. */
import type { DshApi } from './generation.ts'
import { textOf, type Model, type ModelRequest, type Step } from './model.ts'
import { until } from './until.ts'

export interface Turn {
  /** The requests that the model received in this turn. */
  requests: ModelRequest[]
  /** The result of each tool call, as the model received it. */
  results: string[]
}

export interface ChatDriver {
  id: string
  folder(): Promise<string>
  requests(): ModelRequest[]
  /** Sends a message that the model answers with these steps, and does not wait. */
  send(text: string, steps?: Step[]): Promise<void>
  /** Sends a message and waits for the end of its turn. */
  turn(text: string, steps?: Step[]): Promise<Turn>
  /** Runs these steps in one turn and gives the tools' results. */
  run(...steps: Step[]): Promise<string[]>
  /** Waits until the last turn in the log has ended. */
  idle(): Promise<void>
}

let runs = 0

export function chatDriver(api: DshApi, model: Model, id: string): ChatDriver {
  const requests = (): ModelRequest[] => model.requests.filter((request) => request.chat === id)
  const lastTurnEvent = async (): Promise<{ type: string; seq: number } | undefined> =>
    (await api.log(id, 1)).findLast(({ type }) => type.startsWith('turn/') || type.startsWith('step/'))

  const send: ChatDriver['send'] = (text, steps = []) => {
    model.script(text, steps)
    return api.send(id, text)
  }
  const turn: ChatDriver['turn'] = async (text, steps) => {
    const [seen, before] = [new Set(requests()), (await lastTurnEvent())?.seq ?? -1]
    await send(text, steps)
    await until(`the turn "${text.slice(0, 60)}" to end`, async () => {
      const last = await lastTurnEvent()
      return last?.type === 'turn/end' && last.seq > before
    })
    const fresh = requests().filter((request) => !seen.has(request))
    const messages = fresh.at(-1)?.messages ?? []
    const start = messages.findLastIndex((message) => message.role === 'user' && textOf(message).includes(text))
    return {
      requests: fresh,
      results: messages
        .slice(start + 1)
        .filter(({ role }) => role === 'tool')
        .map(textOf),
    }
  }

  return {
    id,
    requests,
    send,
    turn,
    folder: async () => (await api.listChats()).find((chat) => chat.id === id)!.folder!,
    run: async (...steps) => (await turn(`Run script ${++runs}.`, steps)).results,
    async idle() {
      await until('the chat to be idle', async () => (await lastTurnEvent())?.type === 'turn/end')
    },
  }
}
