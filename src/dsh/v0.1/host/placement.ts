/** DSH 0.1 fixes a session's folder when it creates it, and lists it under a workspace only if the two are the same. */
import { AsyncLocalStorage } from 'node:async_hooks'
import type { Adapter } from '../../common/adapter.ts'
import { service, wrapMethod, type Cordis } from '../../common/cordis.ts'
import { liveAgent, presetOf, type Session, type SessionEvent, type SessionHeader } from '../../common/host/agent.ts'
import type { PlacementPort } from '../../ports/host/placement.ts'
import { callSessions, type RpcRequest, type RpcResponse } from './api-proxy.ts'
import { loadAgent } from './chats.ts'

interface Workspace {
  id: string
  path: string
  sessionIds: readonly string[]
  attachSession(id: string): Promise<void>
}

/** `headers` and `host` are private. */
interface Registry {
  get(id: string): Workspace | undefined
  list(): Workspace[]
  archivedSessionIds: readonly string[]
  archiveSession(id: string): Promise<void>
  headers: Map<string, SessionHeader>
  host: { sessionPath(id: string): string | undefined; readSessionHeader(id: string): Promise<SessionHeader> }
}

interface CreatePayload {
  workspaceId?: string
  cwd?: string
  sessionId?: string
}

interface ApiProxy {
  sessions: { create: (request: RpcRequest<CreatePayload>) => Promise<RpcResponse<{ sessionId: string }>> }
  agentPresets?: { select(request: RpcRequest): Promise<RpcResponse> }
}

interface Permissions {
  current(events: readonly SessionEvent[]): string
  set(session: Session, name: string): void
}

async function carry(ctx: Cordis, from: string, to: string): Promise<void> {
  const [source, target] = await Promise.all([loadAgent(ctx, from), loadAgent(ctx, to)])
  const agentPreset = presetOf(ctx, source)
  if (agentPreset !== undefined && agentPreset !== presetOf(ctx, target))
    await service<ApiProxy>(ctx, 'apiProxy').agentPresets?.select({
      rpcId: to,
      payload: { sessionId: to, agentPreset },
    })

  const modelOf = async (sessionId: string): Promise<object> =>
    (await callSessions<{ current: object }>(ctx, 'models', { sessionId })).current
  const [wanted, has] = await Promise.all([modelOf(from), modelOf(to)])
  // Selecting a model also makes it the user's default, so it is done only when it has to be.
  if (JSON.stringify(wanted) !== JSON.stringify(has))
    await callSessions(ctx, 'selectModel', { sessionId: to, ...wanted })

  const permissions = ctx.get('permissionPresets') as Permissions | undefined
  const [theirs, ours] = [source, target].map(({ session }) =>
    permissions?.current((session as Session & { events: SessionEvent[] }).events),
  )
  if (theirs && theirs !== ours && theirs !== 'custom') permissions?.set((await loadAgent(ctx, to)).session, theirs)
}

export const placement: Adapter<PlacementPort> = {
  needs: [
    'agents.get',
    'sessionPersistence.list',
    'apiProxy.sessions.create',
    'apiProxy.sessions.models',
    'apiProxy.sessions.selectModel',
    'workspaceRegistry.archiveSession',
    'workspaceRegistry.headers.get',
    'workspaceRegistry.host.sessionPath',
    'workspaceRegistry.host.readSessionHeader',
  ],
  open(ctx, scope) {
    const registry = service<Registry>(ctx, 'workspaceRegistry')
    const plain = new AsyncLocalStorage<boolean>()
    scope.defer(() => plain.disable())
    let projectOf: (folder: string) => string | undefined = () => undefined
    const workspaceAt = (path?: string): Workspace | undefined => registry.list().find((one) => one.path === path)
    const storedHeader = async (id: string): Promise<SessionHeader | undefined> =>
      liveAgent(ctx, id)?.session.header ??
      (await service<{ list(): Promise<SessionHeader[]> }>(ctx, 'sessionPersistence').list()).find((h) => h.id === id)

    return {
      movable: false,
      insideProjectOnly: false,
      move: async (chat, folder) => (await storedHeader(chat))?.cwd === folder,
      carry: (from, to) => carry(ctx, from, to),
      async retire(chat) {
        if (await storedHeader(chat)) await registry.archiveSession(chat)
      },
      async start(project, options) {
        const workspaceId = workspaceAt(project)?.id
        const payload = workspaceId === undefined ? { cwd: project } : { workspaceId }
        const create = (): Promise<{ sessionId: string }> => callSessions(ctx, 'create', payload)
        return (await plain.run(options.plain, create)).sessionId
      },

      onNewChat(choose) {
        wrapMethod(scope, service<ApiProxy>(ctx, 'apiProxy').sessions, 'create', (create) => async (request) => {
          const { workspaceId, cwd, ...rest } = request.payload
          const workspace = workspaceId === undefined ? undefined : registry.get(workspaceId)
          const project = workspaceId === undefined ? (cwd ?? process.cwd()) : workspace?.path
          if (project === undefined || plain.getStore()) return plain.exit(() => create(request))

          // Creating a session that exists adopts it, but only if the folder is the one that it has.
          const known = rest.sessionId === undefined ? undefined : await storedHeader(rest.sessionId)
          const placed = known ? undefined : await choose(project)
          const folder = known?.cwd !== undefined && projectOf(known.cwd) === project ? known.cwd : placed?.folder
          if (folder === undefined) return create(request)

          const response = await create({ ...request, payload: { ...rest, cwd: folder } })
          const chat = response.result.ok ? response.result.value.sessionId : undefined
          await placed?.settle(chat)
          if (chat !== undefined) await workspace?.attachSession(chat)
          return response
        })
      },

      async group(locate) {
        projectOf = locate
        const projectFor = (header?: SessionHeader): string | undefined =>
          header?.cwd === undefined ? undefined : locate(header.cwd)
        // A folder that the user opened as a workspace of its own keeps its chats.
        const listedUnder = (header?: SessionHeader): string | undefined =>
          projectFor(header) && (workspaceAt(header?.cwd) ? undefined : projectFor(header))
        wrapMethod(
          scope,
          registry.host,
          'sessionPath',
          (own) => (id) => listedUnder(registry.headers.get(id)) ?? own(id),
        )
        wrapMethod(scope, registry.host, 'readSessionHeader', (own) => async (id) => {
          const header = await own(id)
          return { ...header, cwd: listedUnder(header) ?? header.cwd }
        })
        // While the wraps were off, any change to a workspace dropped these chats from it.
        const headers = [...registry.headers.values()].sort((a, b) => a.createdAt - b.createdAt)
        const listed = new Set([...registry.archivedSessionIds, ...registry.list().flatMap((one) => one.sessionIds)])
        for (const header of headers) {
          if (header.origin === 'subagent' || listed.has(header.id)) continue
          // A project whose folder is gone cannot take its chats back, which must not stop the others.
          await workspaceAt(listedUnder(header))
            ?.attachSession(header.id)
            .catch(() => {})
        }
      },
    }
  },
}
