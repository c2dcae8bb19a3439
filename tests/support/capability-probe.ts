/** A plugin that starts the installed dsh-devdesk on a DSH from which one service or member has been taken. */
import { json } from 'node:stream/consumers'
import { lacks } from '../../src/dsh/common/adapter.ts'
import { hostAdapters } from '../../src/dsh/host-adapters.ts'

/** A method of DSH that each of these features replaces while it runs. */
const WRAPPED = {
  worktree: 'sandbox.confine',
  'side-chat': 'agentDefaultModel.saveSelection',
  repl: 'codeRuntime.run',
}

export function apply(ctx) {
  const original = (value) => value?.[Symbol.for('cordis.original')] ?? value
  function locate(path: string) {
    const [name, ...members] = path.split('.')
    const member = members.pop()!
    return { member, owner: members.reduce((value, key) => original(value[key]), original(ctx.get(name))) }
  }
  function remove(path: string) {
    const { owner, member } = locate(path)
    const own = Object.getOwnPropertyDescriptor(owner, member)
    Object.defineProperty(owner, member, { value: undefined, configurable: true, writable: true })
    return () => (own ? Object.defineProperty(owner, member, own) : delete owner[member])
  }
  const methods = () => Object.values(WRAPPED).map((path) => locate(path).owner[locate(path).member])

  async function without({ path, url, chat }) {
    const restore = path.includes('.') ? remove(path) : undefined
    const before = methods()
    const fiber = (restore ? ctx : ctx.isolate(path)).plugin({ ...(await import('dsh-devdesk')) })
    try {
      await fiber.await()
      const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' }
      // The answer waits for every feature to start. Without our routes, DSH answers with its page.
      await new Promise((resolve) => setTimeout(resolve))
      const settings = await fetch(`${url}/devdesk/platform/call/describe`, request)
        .then((response) => response.json())
        .catch(() => {})
      const doctor = await ctx.get('commands').execute(chat, '/devdesk doctor', [], new AbortController().signal)
      const changed = Object.keys(WRAPPED).filter((_feature, at) => methods()[at] !== before[at])
      return { statuses: settings?.value?.statuses, doctor: doctor?.result.text, changed }
    } finally {
      await fiber.dispose()
      restore?.()
    }
  }

  /** What the adapters that this DSH gets say that they need. */
  const needs = () => [
    ...new Set(
      Object.values(hostAdapters)
        .flat()
        .flatMap((adapter) => (lacks(ctx, adapter).length === 0 ? adapter.needs : [])),
    ),
  ]

  const handler = async (request, response) => {
    const { path, url, chat } = (await json(request)) as Record<string, string>
    await ctx.get('loader').await()
    const result = path
      ? await without({ path, url, chat: ctx.get('agents').get(chat) }).catch((error) => ({ error: error.stack }))
      : needs()
    response.end(JSON.stringify(result))
  }
  ctx.inject(['webServer'], ({ webServer }) => void webServer.register({ kind: 'exact', path: '/probe', handler }))
}
