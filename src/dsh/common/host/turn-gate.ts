/**
 * A maintenance job holds a message where the user can see it, and before the prompt is assembled. A job that fails
 * still lets the turn begin, so the step is checked again, and its messages are put back if it is refused.
 */
import type { Adapter } from '../adapter.ts'
import { listen, wrapMethod, type Cordis } from '../cordis.ts'
import { folderOf, liveAgent, logOf, type Agent, type Resumer, type UserMessage } from './agent.ts'
import type { Passage, TurnGatePort } from '../../ports/host/turn-gate.ts'

interface Inbox {
  nextTurn: readonly UserMessage[]
  prepend(target: 'next-turn' | 'next-step', message: UserMessage): void
  remove(id: string): boolean
}

type Looping = Agent & { inbox: Inbox }

interface FileReferences {
  list: (agent: Looping, query: string, signal: AbortSignal) => Promise<unknown>
}

export function passageOf(ctx: Cordis, agent: Agent, before: Passage['before']): Passage {
  const { parentSession, seedLength, isSeeded } = agent.session.header
  const isOriginal = before === 'message' && parentSession === undefined && !seedLength && !isSeeded
  return {
    chat: agent.id,
    folder: folderOf(ctx, agent.session),
    before,
    fresh: isOriginal && !logOf(agent).some(({ type }) => type === 'turn/start'),
  }
}

export const turnGateOver = (resumer: Resumer): Adapter<TurnGatePort> => ({
  needs: resumer.needs,
  open: (ctx, scope) => ({
    hasQueued: (chat) => ((liveAgent(ctx, chat) as Looping | undefined)?.inbox.nextTurn.length ?? 0) > 0,

    async resume(chat, other = chat) {
      const [source, target] = (await Promise.all([resumer.load(ctx, chat), resumer.load(ctx, other)])) as [
        Looping,
        Looping,
      ]
      await source.whenIdle()
      const messages = [...source.inbox.nextTurn]
      for (const message of messages) source.inbox.remove(message.id)
      for (const message of messages) target.followup(message)
    },

    hold(check) {
      const held = new WeakSet<Agent>()
      listen(ctx, scope, 'agent/inbox/inserted', ({ agent, message }: { agent: Looping; message: UserMessage }) => {
        const startsTurn = message.source.kind === 'user' || agent.inbox.nextTurn.some(({ id }) => id === message.id)
        if (!startsTurn || agent.status !== 'idle' || held.has(agent)) return
        const wait = check(passageOf(ctx, agent, 'message'))
        if (!wait) return
        try {
          const release = (): boolean => held.delete(agent)
          agent.runMaintenance(wait).then(release, release)
          held.add(agent)
        } catch {
          // Another plugin's job holds the agent. The check before the step does the waiting.
        }
      })

      type Step = { agent: Looping; messages: UserMessage[]; signal: AbortSignal }
      const beforeStep = async ({ agent, messages, signal }: Step, next: () => Promise<unknown>): Promise<unknown> => {
        const wait = check(passageOf(ctx, agent, 'request'))
        try {
          if (wait) {
            await wait(signal)
            signal.throwIfAborted()
          }
        } catch {
          for (const [at, message] of messages.toReversed().entries())
            agent.inbox.prepend(at === 0 || message.source.kind === 'user' ? 'next-turn' : 'next-step', message)
          return { kind: 'reject' }
        }
        return next()
      }
      listen(ctx, scope, 'agent/pre-step', beforeStep, { prepend: true })

      type Call = { agent?: Looping; signal: AbortSignal }
      const beforeTool = async ({ agent, signal }: Call, next: () => Promise<unknown>): Promise<unknown> => {
        try {
          if (agent) await check(passageOf(ctx, agent, 'tool'))?.(signal)
        } catch (error) {
          return { kind: 'deny', reason: error instanceof Error ? error.message : String(error) }
        }
        return next()
      }
      listen(ctx, scope, 'tools/pre-execute', beforeTool, { prepend: true })

      // DSH remembers the first listing until a tool has run, an empty one too.
      const references = ctx.get('fileReferences') as FileReferences | undefined
      if (typeof references?.list !== 'function') return
      wrapMethod(scope, references, 'list', (list) => async (agent, query, signal) => {
        await check(passageOf(ctx, agent, 'completion'))?.(signal)
        return list(agent, query, signal)
      })
    },
  }),
})
