import type { Adapter } from '../../common/adapter.ts'
import { appendToDraft, inputOf, summarize, type Row, type Source } from '../../common/client/chats.ts'
import { service } from '../../common/cordis.ts'
import type { ChatsPort, ChatSummary } from '../../ports/client/chats.ts'

type ListedRow = Row & { pendingInteraction?: unknown }

interface Sessions {
  list: Source<{ current?: string; byId: Record<string, ListedRow> }>
  open(id: string): void
}

export const chats: Adapter<ChatsPort> = {
  needs: ['sessions.list.subscribe', 'sessions.open', 'sessions.scope', 'conversation.input.for'],
  open(ctx) {
    const sessions = service<Sessions>(ctx, 'sessions')
    const listen = (listener: () => void): (() => void) => sessions.list.subscribe(listener)
    const current = (): string | undefined => sessions.list.getSnapshot().current
    let rows: Record<string, ListedRow> | undefined
    let summaries = new Map<string, ChatSummary>()

    return {
      current: { get: current, listen },
      summaries: {
        listen,
        get() {
          const { byId } = sessions.list.getSnapshot()
          if (byId !== rows) summaries = summarize((rows = byId), (row) => row.pendingInteraction, summaries)
          return summaries
        },
      },
      open: (id) => sessions.open(id),
      addToDraft(id, text) {
        appendToDraft(inputOf(ctx, id), text)
        if (id === current()) document.querySelector<HTMLElement>('#root [data-composer-seat] textarea')?.focus()
      },
    }
  },
}
