import type { Adapter } from '../adapter.ts'
import { listen, service, type Cordis } from '../cordis.ts'
import { pluginMessage, type Agent, type Resumer, type Session, type UserMessage } from './agent.ts'
import type { DeliveryPort, Letter, StepNote } from '../../ports/host/delivery.ts'
import { eventsOf, textOf } from './log-events.ts'

type Decision = { kind: 'reject' } | { kind: 'enter'; messages: UserMessage[] }

interface Logged {
  append(type: 'user/message', message: UserMessage, placing: { surfaceOp: 'append' }): void
}

interface Inbox {
  nextTurn: readonly UserMessage[]
  append(target: 'next-turn', message: UserMessage): void
}

export const inboxOf = (agent: Agent): Inbox => (agent as Agent & { inbox: Inbox }).inbox

/** Resolves when a chat's log is on disk. Needs `sessions.flush`. */
export async function flush(ctx: Cordis, agent: Agent): Promise<void> {
  await service<{ flush(session: Session): Promise<unknown> }>(ctx, 'sessions').flush(agent.session)
}

/** DSH gives a message of the kind `user` the user's authority, over goals and skills: a chat's letter has ours. */
function messageOf({ key, text, from }: Letter): UserMessage {
  const message = pluginMessage(text, text.replace(/\s+/g, ' '))
  const source = from === undefined ? { kind: 'user' } : { ...message.source, senderSessionId: from }
  return { ...message, id: `devdesk-${key}`, source }
}

function noteOf({ text, ...note }: StepNote): UserMessage {
  const message = pluginMessage(text)
  return { ...message, source: { ...message.source, note } }
}

function isRepeat(agent: Agent, { id }: UserMessage, { text, from }: Letter): boolean {
  const { nextTurn } = inboxOf(agent)
  const queued = (other: UserMessage): boolean =>
    other.source.senderSessionId === from && textOf(other.content) === text
  if (from !== undefined && nextTurn.some(queued)) return true
  return eventsOf(agent).some(
    (event) => event.type === 'agent/inbox/spliced' && event.data.inserted.some((other) => other.id === id),
  )
}

const isPrompt = ({ source }: UserMessage): boolean => source.kind === 'user' || source.senderSessionId !== undefined

export const deliveryOver = (resumer: Resumer): Adapter<DeliveryPort> => ({
  needs: ['sessions.flush', ...resumer.needs],
  open: (ctx, scope) => ({
    async send(chat, letter) {
      const agent = await resumer.load(ctx, chat)
      const message = messageOf(letter)
      const fresh = !isRepeat(agent, message, letter)
      if (fresh) agent.followup(message)
      await flush(ctx, agent)
      return fresh
    },
    onPrompt: (listener) =>
      listen(ctx, scope, 'agent/inbox/inserted', ({ agent, message }: { agent: Agent; message: UserMessage }) => {
        if (isPrompt(message)) listener(agent.id, textOf(message.content))
      }),
    beforeStep(decide) {
      const onStep = async (
        { agent, step }: { agent: Agent; step: number },
        next: () => Promise<Decision>,
      ): Promise<Decision> => {
        const decision = await next()
        // A turn whose message was withdrawn makes no request, and a note must not cause one.
        if (decision.kind === 'reject' || (step === 1 && decision.messages.length === 0)) return decision
        const verdict = await decide({ chat: agent.id, prompted: decision.messages.some(isPrompt) })
        if (verdict === 'refuse') return { kind: 'reject' }
        return verdict ? { ...decision, messages: [...verdict.map(noteOf), ...decision.messages] } : decision
      }
      // A request that overflows the context window is compacted and retried within its step.
      const onRetry = async ({ agent }: { agent: Agent }, next: () => Promise<unknown>): Promise<unknown> => {
        const action = await next()
        const verdict = action ? await decide({ chat: agent.id, prompted: false }) : undefined
        for (const note of Array.isArray(verdict) ? verdict : [])
          (agent.session as Session & Logged).append('user/message', noteOf(note), { surfaceOp: 'append' })
        return action
      }
      listen(ctx, scope, 'agent/pre-step', onStep, { prepend: true })
      listen(ctx, scope, 'agent/request-error', onRetry, { prepend: true })
    },
  }),
})
