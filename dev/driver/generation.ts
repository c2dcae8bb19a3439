/** All that the driver knows about one generation of DSH: its command line, its API and its page's storage. */
import { join } from 'node:path'
import { ROOT } from '../paths.js'

const PINNED = join(ROOT, 'dev/host/node_modules/@deepseek-ai/dsh/lib/bin.js')

/** The command that runs DSH: `DSH_BIN`, or the pinned one. */
export function dshCommand(args: string[]): [string, string[]] {
  const bin = process.env.DSH_BIN ?? PINNED
  return /\.[cm]?js$/.test(bin) ? [process.execPath, [bin, ...args]] : [bin, args]
}

export const serveArgs = (port: number): string[] => ['web', '--no-open', '--host', '127.0.0.1', '--port', String(port)]

/** Content for the home's `settings.yaml` that skips the welcome dialog. */
export const SKIP_WELCOME = 'ui-onboarding:\n  welcomeNoticeVersion: 2026-08-13.1\n'
export const PTC_PRESET = 'code'

/** What a page's localStorage must hold for it to start on this chat. */
export const storageToOpen = (chat: string): [string, string] => [
  'dsh.sessions.current',
  JSON.stringify({ sessionId: chat }),
]

export interface LogEvent {
  type: string
  seq: number
  data: unknown
}

export interface DshApi {
  /** Any method of DSH's own API. Prefer the named operations, which can be written for each generation. */
  rpc<Value = unknown>(method: string, payload?: unknown): Promise<Value>
  addProject(path: string): Promise<string>
  createChat(project: string, preset?: string): Promise<string>
  forkChat(chat: string): Promise<string>
  listChats(): Promise<{ id: string; folder?: string; running: boolean; blank: boolean }[]>
  /** The chats that the sidebar lists under a project's folder, newest first. */
  chatsUnder(project: string): Promise<string[]>
  /** The paths that `@` completion offers. */
  complete(chat: string, query: string): Promise<string[]>
  send(chat: string, text: string): Promise<void>
  /** Runs a slash command, such as `/permission read-only`, and gives the text of its result. */
  command(chat: string, line: string): Promise<string>
  cancel(chat: string): Promise<void>
  /** The end of the chat's log: the events of its last `messages` messages. */
  log(chat: string, messages?: number): Promise<LogEvent[]>
  setLook(look: { language?: 'en' | 'zh'; theme?: 'light' | 'dark' }): Promise<void>
}

export function dshApi(url: () => string): DshApi {
  async function rpc<Value>(method: string, payload: unknown = {}): Promise<Value> {
    const body = JSON.stringify({ type: 'client-request', rpcId: crypto.randomUUID(), method, payload })
    const response = await fetch(`${url()}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    })
    if (!response.ok) throw new Error(`${method}: HTTP ${response.status} ${await response.text()}`)
    const { result } = (await response.json()) as { result: { ok: boolean; value: Value; error?: unknown } }
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`)
    return result.value
  }
  const sessionId = async (method: string, payload: unknown): Promise<string> =>
    (await rpc<{ sessionId: string }>(method, payload)).sessionId
  return {
    rpc,
    addProject: async (path) =>
      (await rpc<{ workspace: { workspaceId: string } }>('workspace.create', { path })).workspace.workspaceId,
    createChat: (workspaceId, agentPreset) => sessionId('session.create', { workspaceId, agentPreset }),
    forkChat: (chat) => sessionId('session.fork', { sessionId: chat }),
    async listChats() {
      const { items } = await rpc<{ items: { sessionId: string; cwd?: string; running: boolean; blank: boolean }[] }>(
        'session.list',
      )
      return items.map(({ sessionId: id, cwd, running, blank }) => ({ id, folder: cwd, running, blank }))
    },
    async chatsUnder(project) {
      const { items } = await rpc<{ items: { path: string; sessionIds: string[] }[] }>('workspace.list')
      return items.find(({ path }) => path === project)?.sessionIds ?? []
    },
    async complete(agentId, query) {
      return (await rpc<{ path: string }[]>('fileReferences/list', { args: { agentId, query } })).map(
        ({ path }) => path,
      )
    },
    send: (chat, text) => rpc('session.prompt', { sessionId: chat, mode: 'queue', content: [{ type: 'text', text }] }),
    async command(chat, line) {
      const done = await rpc<{ result: { kind: string; text?: string } } | undefined>('commands/execute', {
        args: { agentId: chat, line, images: [] },
      })
      if (done?.result.kind !== 'success') throw new Error(`${line}: ${done?.result.text ?? 'no such command'}`)
      return done.result.text ?? ''
    },
    cancel: (chat) => rpc('session.cancel', { sessionId: chat }),
    async log(chat, maxMessages = 1000) {
      const { events } = await rpc<{ events: { event: LogEvent }[] }>('session.history', {
        sessionId: chat,
        maxMessages,
      })
      return events.map(({ event }) => event)
    },
    async setLook({ language, theme }) {
      if (language) await rpc('settings.update', { ns: 'locale', patch: { preference: language } })
      if (theme) await rpc('settings.update', { ns: 'ui-theme', patch: { preference: theme } })
    },
  }
}
