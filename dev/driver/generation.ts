/**
 * All that the driver knows about the generations of DSH: the command line, login, API, model protocol and page.
 * A host that asks for a login is taken to be 0.2. That half is written from DSH's source and run only on the stand-in.
 */
import { join } from 'node:path'
import { ROOT } from '../paths.js'
import { cookieFor } from './generations/login.ts'

export { cookieFor, signIn, setCookie } from './generations/login.ts'
export { fromMessagesRequest, isMessagesCall, messagesReply } from './generations/messages.ts'
export { COMPOSER_INPUT } from './generations/page.ts'

const PINNED = join(ROOT, 'dev/host/node_modules/@deepseek-ai/dsh/lib/bin.js')

/** The command that runs DSH: `DSH_BIN`, or the pinned one. */
export function dshCommand(args: string[]): [string, string[]] {
  const bin = process.env.DSH_BIN ?? PINNED
  return /\.[cm]?[jt]s$/.test(bin) ? [process.execPath, [bin, ...args]] : [bin, args]
}

export const serveArgs = (port: number): string[] => ['web', '--no-open', '--host', '127.0.0.1', '--port', String(port)]

/** The address that DSH prints when it serves, with the launch token if it has a login. */
export const PRINTED_ADDRESS = /http:\/\/127\.0\.0\.1:\d+(\/\?token=[\w.~%-]+)?/

/** Content for the home's `settings.yaml` that skips the welcome dialog. */
export const SKIP_WELCOME = 'ui-onboarding:\n  welcomeNoticeVersion: 2026-08-13.1\n'
/** The preset in which the model writes cells, by its name on 0.1. `createChat` translates it. */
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
  /** Any method of DSH's own API, as `namespace.method` and its request. Prefer the named operations, which can be written for each generation. */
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

/** The methods of 0.2 whose one argument is not called `request`. */
const ARGUMENTS: Record<string, ((request: unknown) => unknown) | undefined> = {
  'session.list': (_request) => ({ _request }),
  'settings.update': (request) => request,
}

interface ListedChat {
  sessionId: string
  cwd?: string
  running: boolean
  blank: boolean
  projections?: { values: { workingDirectory?: string | null } }
}

export function dshApi(url: () => string): DshApi {
  const isV02 = (): boolean => cookieFor(url()) !== undefined
  /** 0.2 has only Typert methods, which take their arguments by name. */
  const rpc = <Value>(method: string, request: unknown = {}): Promise<Value> =>
    isV02() && !method.includes('/')
      ? post(method.replace('.', '/'), { args: ARGUMENTS[method]?.(request) ?? { request } })
      : post(method, request)
  async function post<Value>(method: string, payload: unknown): Promise<Value> {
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
    createChat: (workspaceId, preset) =>
      sessionId('session.create', { workspaceId, agentPreset: isV02() && preset === PTC_PRESET ? 'ptc' : preset }),
    forkChat: (chat) => sessionId('session.fork', { sessionId: chat }),
    async listChats() {
      const { items } = await rpc<{ items: ListedChat[] }>('session.list')
      return items.map(({ sessionId: id, cwd, running, blank, projections }) => ({
        id,
        folder: projections?.values.workingDirectory ?? cwd,
        running,
        blank,
      }))
    },
    async chatsUnder(project) {
      // Adding a project twice changes nothing, and 0.2 lists projects only in a stream.
      return (await rpc<{ workspace: { sessionIds: string[] } }>('workspace.create', { path: project })).workspace
        .sessionIds
    },
    async complete(agentId, query) {
      return (await rpc<{ path: string }[]>('fileReferences/list', { args: { agentId, query } })).map(
        ({ path }) => path,
      )
    },
    send: (chat, text) =>
      rpc('session.prompt', {
        sessionId: chat,
        mode: 'queue',
        content: [{ type: 'text', text }],
        ...(isV02() && { requestId: crypto.randomUUID() }),
      }),
    async command(chat, line) {
      const done = await rpc<{ result: { kind: string; text?: string } } | undefined>('commands/execute', {
        args: { agentId: chat, line, [isV02() ? 'submittedAttachments' : 'images']: [] },
      })
      if (done?.result.kind !== 'success') throw new Error(`${line}: ${done?.result.text ?? 'no such command'}`)
      return done.result.text ?? ''
    },
    cancel: (chat) => rpc('session.cancel', { sessionId: chat }),
    async log(chat, maxMessages = 1000) {
      if (isV02()) {
        const address = { kind: 'session', sessionId: chat }
        const { records } = await rpc<{ records: { event: LogEvent }[] }>('session.page', { address, maxMessages })
        return records.map(({ event }) => event)
      }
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
