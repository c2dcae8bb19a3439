/** DSH 0.1's page reuses only a blank session whose folder is the workspace's own, and creates one otherwise. */
import type { Adapter } from '../../common/adapter.ts'
import { service, wrapMethod } from '../../common/cordis.ts'
import type { BlankChatsPort } from '../../ports/client/blank-chats.ts'

interface Snapshot<State> {
  getSnapshot(): State
  subscribe(listener: () => void): () => void
}

interface Workspaces {
  list: Snapshot<{ items: { workspaceId: string; path: string; sessionIds: string[] }[]; archivedSessionIds: string[] }>
  connectWorkspace: (workspaceId: string) => Promise<string>
}

interface Sessions {
  list: Snapshot<{ current?: string; byId: Record<string, { blank: boolean } | undefined> }>
  create(options: { workspaceId: string }): Promise<string>
  open(id: string): void
  scope(id: string): unknown
}

interface Input {
  state: Snapshot<{ draft: string; imageIds: readonly string[] }>
  setDraft(text: string): void
  addImages(ids: readonly string[]): boolean
  removeImage(id: string): void
}

export const blankChats: Adapter<BlankChatsPort> = {
  needs: [
    'workspaces.connectWorkspace',
    'workspaces.list',
    'sessions.create',
    'sessions.scope',
    'conversation.input.for',
  ],
  open(ctx, scope) {
    const workspaces = service<Workspaces>(ctx, 'workspaces')
    const sessions = service<Sessions>(ctx, 'sessions')
    const isBlank = (id: string): boolean => sessions.list.getSnapshot().byId[id]?.blank === true
    const inputOf = (id: string): Input =>
      service<{ input: { for(scope: unknown): Input } }>(ctx, 'conversation').input.for(sessions.scope(id))

    return {
      choose(pick) {
        const connecting = new Map<string, Promise<string>>()
        wrapMethod(scope, workspaces, 'connectWorkspace', (stock) => (workspaceId) => {
          const connect = async (): Promise<string> => {
            const { items, archivedSessionIds } = workspaces.list.getSnapshot()
            const workspace = items.find((item) => item.workspaceId === workspaceId)
            const blanks = workspace?.sessionIds.filter((id) => isBlank(id) && !archivedSessionIds.includes(id)) ?? []
            const choice = workspace ? await pick(workspace.path, blanks) : 'stock'
            if (choice === 'stock') return stock(workspaceId)
            return choice === 'new' ? sessions.create({ workspaceId }) : choice.reuse
          }
          const attempt = connecting.get(workspaceId) ?? connect().finally(() => connecting.delete(workspaceId))
          connecting.set(workspaceId, attempt)
          return attempt
        })
      },
      async replace(chat, prepare) {
        const workspace = workspaces.list.getSnapshot().items.find((item) => item.sessionIds.includes(chat))
        const next = workspace && (await workspaces.connectWorkspace(workspace.workspaceId))
        if (!next || next === chat) return
        await prepare(next)
        if (sessions.list.getSnapshot().current !== chat || !isBlank(chat)) return
        const [from, to] = [inputOf(chat), inputOf(next)]
        const { draft, imageIds } = from.state.getSnapshot()
        if (imageIds.length > 0 && !to.addImages(imageIds)) return
        for (const id of imageIds) from.removeImage(id)
        if (draft) to.setDraft(draft)
        from.setDraft('')
        sessions.open(next)
      },
      open: (chat) =>
        new Promise((resolve) => {
          const attempt = (): void => {
            if (!sessions.list.getSnapshot().byId[chat]) return
            stop()
            sessions.open(chat)
            resolve()
          }
          const stop = sessions.list.subscribe(attempt)
          attempt()
        }),
    }
  },
}
