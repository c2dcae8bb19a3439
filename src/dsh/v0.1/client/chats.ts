import type { Adapter } from '../../common/adapter.ts'
import { service } from '../../common/cordis.ts'
import type { ChatsPort, ChatSummary } from '../../ports/client/chats.ts'

interface Row {
  id: string
  title?: string
  blank: boolean
  running: boolean
  pendingInteraction?: unknown
}

interface Sessions {
  list: { getSnapshot(): { current?: string; byId: Record<string, Row> }; subscribe(listener: () => void): () => void }
  open(id: string): void
  scope(id: string): unknown
}

interface Conversation {
  input: { for(scope: unknown): { state: { getSnapshot(): { draft: string } }; setDraft(text: string): void } }
}

export const chats: Adapter<ChatsPort> = {
  needs: ['sessions.list.subscribe', 'sessions.open', 'sessions.scope', 'conversation.input.for'],
  open(ctx) {
    const sessions = service<Sessions>(ctx, 'sessions')
    const listen = (listener: () => void): (() => void) => sessions.list.subscribe(listener)
    const current = (): string | undefined => sessions.list.getSnapshot().current
    let rows: Record<string, Row> | undefined
    let summaries = new Map<string, ChatSummary>()

    function summarize({ id, title, blank, running, pendingInteraction }: Row): [string, ChatSummary] {
      const next = { id, title, blank, running, waiting: pendingInteraction !== undefined }
      const old = summaries.get(id)
      return [id, old && JSON.stringify(old) === JSON.stringify(next) ? old : next]
    }

    return {
      current: { get: current, listen },
      summaries: {
        listen,
        get() {
          const { byId } = sessions.list.getSnapshot()
          if (byId !== rows) summaries = new Map(Object.values((rows = byId)).map(summarize))
          return summaries
        },
      },
      open: (id) => sessions.open(id),
      addToDraft(id, text) {
        const input = service<Conversation>(ctx, 'conversation').input.for(sessions.scope(id))
        const { draft } = input.state.getSnapshot()
        input.setDraft(draft.trim() ? `${draft.trimEnd()}\n\n${text}` : text)
        if (id === current()) document.querySelector<HTMLElement>('#root [data-composer-seat] textarea')?.focus()
      },
    }
  },
}
