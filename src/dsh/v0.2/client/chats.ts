import type { Adapter } from '../../common/adapter.ts'
import { appendToDraft, inputOf, summarize, type Row, type Source } from '../../common/client/chats.ts'
import { service, type Cordis } from '../../common/cordis.ts'
import type { BlankChatsPort } from '../../ports/client/blank-chats.ts'
import type { ChatsPort, ChatSummary } from '../../ports/client/chats.ts'

/** A chat has a composer and a transcript in the page only while someone holds a reference to it. */
export interface Reference {
  binding: unknown
  ready: Promise<unknown>
  release(this: void): void
}

export interface Sessions {
  list: Source<{ byId: Record<string, Row> }>
  retain(id: string, options: { source: string; facets?: { conversation: true } }): Reference
  refresh(): Promise<void>
}

interface Conversation {
  input: { requestDraftInitialization?(binding: unknown, options: object): string }
}

type Statuses = Source<ReadonlyMap<string, { pendingInteraction?: unknown }>>

const show = (ctx: Cordis, id: string): void =>
  service<{ openSession(id: string): void }>(ctx, 'uiWorkspace').openSession(id)

export const chats: Adapter<ChatsPort> = {
  needs: [
    'sessions.retain',
    'sidebarRight.mounted',
    'uiSession.sessionStatus',
    'uiWorkspace.openSession',
    'conversation.input.for',
  ],
  open(ctx) {
    const sessions = service<Sessions>(ctx, 'sessions')
    // The list has no current chat any more. This is the one on screen: none while a page such as Plugins is.
    const { mounted } = service<{ mounted: Source<string | undefined> }>(ctx, 'sidebarRight')
    const { sessionStatus } = service<{ sessionStatus: Statuses }>(ctx, 'uiSession')
    let seen: unknown[] = []
    let summaries = new Map<string, ChatSummary>()
    return {
      current: { get: () => mounted.getSnapshot(), listen: (listener) => mounted.subscribe(listener) },
      summaries: {
        listen(listener) {
          const stops = [sessions.list.subscribe(listener), sessionStatus.subscribe(listener)]
          return () => stops.forEach((stop) => stop())
        },
        get() {
          const [{ byId }, statuses] = [sessions.list.getSnapshot(), sessionStatus.getSnapshot()]
          if (byId !== seen[0] || statuses !== seen[1])
            summaries = summarize(byId, ({ id }) => statuses.get(id)?.pendingInteraction, summaries)
          seen = [byId, statuses]
          return summaries
        },
      },
      open: (id) => show(ctx, id),
      addToDraft(id, prompt) {
        const reference = sessions.retain(id, { source: 'devdesk' })
        const release = (): void => reference.release()
        reference.ready.then(release, release)
        const input = inputOf(ctx, id)
        // Setting the draft as text would flatten its references and quotes.
        const options = { prompt, whenDraftExists: 'append' }
        const resolver = service<Conversation>(ctx, 'conversation').input
        if (resolver.requestDraftInitialization?.(reference.binding, options) !== 'applied')
          appendToDraft(input, prompt)
        if (id === mounted.getSnapshot()) input.focus()
      },
    }
  },
}

/** A chat is moved at its first message, so the page's own choice of a blank one is always right. */
export const blankChats: Adapter<BlankChatsPort> = {
  needs: ['sessions.retain', 'uiWorkspace.openSession'],
  open: (ctx) => ({
    choose() {},
    async replace() {},
    async open(id) {
      await service<Sessions>(ctx, 'sessions').refresh()
      show(ctx, id)
    },
  }),
}
