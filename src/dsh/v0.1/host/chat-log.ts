import type { Adapter } from '../../common/adapter.ts'
import { service } from '../../common/cordis.ts'
import { liveAgent, type Session } from '../../common/host/agent.ts'
import type { ChatLogPort } from '../../ports/host/chat-log.ts'
import { activityOf, entriesOf, eventsOf, type LogEvent } from './log-events.ts'

interface SessionQuery {
  readSession(id: string): Promise<{ events: LogEvent[] }>
}

interface TokenMeter {
  measure(session: Session): { totalTokens: number }
}

export const chatLog: Adapter<ChatLogPort> = {
  needs: ['agents.get', 'sessionQuery.readSession', 'tokenMeter.measure'],
  open: (ctx) => ({
    async read(chat, from = 0) {
      const agent = liveAgent(ctx, chat)
      const events = agent
        ? eventsOf(agent)
        : (await service<SessionQuery>(ctx, 'sessionQuery').readSession(chat)).events
      return { entries: entriesOf(events, from), end: events.length, activity: activityOf(events) }
    },
    fullness(chat) {
      const agent = liveAgent(ctx, chat)
      const window = agent && eventsOf(agent).findLast((event) => event.type === 'request/context')?.data.contextWindow
      if (!window) return 0
      return Math.min(1, service<TokenMeter>(ctx, 'tokenMeter').measure(agent.session).totalTokens / window)
    },
  }),
}
