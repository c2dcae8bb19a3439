import type { Adapter } from '../adapter.ts'
import { listen, service } from '../cordis.ts'
import { liveAgent, type Agent, type Session } from './agent.ts'
import type { ChatLogPort } from '../../ports/host/chat-log.ts'
import { activityOf, entriesOf, eventsOf, type LogEvent } from './log-events.ts'

interface SessionQuery {
  readSession(id: string): Promise<{ events: LogEvent[] }>
}

type StreamFrame = { type: 'start' | 'end' } | { type: 'chunk'; chunk: { type: string; text: string } }

interface TokenMeter {
  measure(session: Session): { totalTokens: number }
}

export const chatLog: Adapter<ChatLogPort> = {
  needs: ['agents.get', 'sessionQuery.readSession', 'tokenMeter.measure'],
  open(ctx, scope) {
    // 0.1 logs an answer as it streams. 0.2 logs it when it is whole, and announces the pieces.
    const drafts = new WeakMap<Agent, string>()
    listen(ctx, scope, 'agent/assistant-stream', ({ agent, frame }: { agent: Agent; frame: StreamFrame }) => {
      if (frame.type !== 'chunk') drafts.delete(agent)
      else if (frame.chunk.type === 'text-delta') drafts.set(agent, (drafts.get(agent) ?? '') + frame.chunk.text)
    })
    return {
      async read(chat, from = 0) {
        const agent = liveAgent(ctx, chat)
        const events = agent
          ? eventsOf(agent)
          : (await service<SessionQuery>(ctx, 'sessionQuery').readSession(chat)).events
        const activity = activityOf(events)
        if (agent && activity.kind === 'writing') activity.draft ||= drafts.get(agent) ?? ''
        return { entries: entriesOf(events, from), end: events.length, activity }
      },
      fullness(chat) {
        const agent = liveAgent(ctx, chat)
        const window =
          agent && eventsOf(agent).findLast((event) => event.type === 'request/context')?.data.contextWindow
        if (!window) return 0
        return Math.min(1, service<TokenMeter>(ctx, 'tokenMeter').measure(agent.session).totalTokens / window)
      },
    }
  },
}
