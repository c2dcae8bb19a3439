/** On DSH 0.1, choosing a model in any chat also saves it as the user's default. This keeps a choice to its chat. */
import { service, wrapMethod, type Cordis } from '../../common/cordis.ts'
import { DEFAULT_MODEL_NEEDS, sparingDefaultModel } from '../../common/host/children.ts'
import type { Agent } from '../../common/host/agent.ts'
import type { Scope } from '../../ports/scope.ts'
import { callSessions, type RpcRequest, type RpcResponse } from './api-proxy.ts'

interface Api {
  sessions: { selectModel(request: RpcRequest<{ sessionId: string }>): Promise<RpcResponse> }
}

type Selection = Partial<Record<(typeof CHOSEN)[number], string>>
const CHOSEN = ['provider', 'model', 'reasoningEffort'] as const

export interface LocalModels {
  /** DSH holds a selection in memory alone. A chat that is loaded again gets that of its last request, or the default. */
  survivesUnloading(agent: Agent): Promise<boolean>
  /** Selects in `to` the model and effort that are selected in `from` now, used yet or not. */
  copy(from: string, to: string): Promise<void>
  keepLocal(applies: (chat: string) => boolean): void
}

export const MODEL_NEEDS = ['apiProxy.sessions.models', 'apiProxy.sessions.selectModel', ...DEFAULT_MODEL_NEEDS]

export function localModels(ctx: Cordis, scope: Scope): LocalModels {
  const spare = sparingDefaultModel(ctx, scope)
  const selectionOf = async (sessionId: string): Promise<Selection> =>
    (await callSessions<{ current: Selection }>(ctx, 'models', { sessionId })).current
  return {
    async survivesUnloading({ id, session }) {
      const current = await selectionOf(id)
      const logged = (session as { requestHeader?(): { config: Selection } | undefined }).requestHeader?.()?.config
      return CHOSEN.every((name) => current[name] === logged?.[name])
    },
    async copy(from, to) {
      const current = await selectionOf(from)
      await spare(() => callSessions(ctx, 'selectModel', { ...current, sessionId: to }))
    },
    keepLocal(applies) {
      wrapMethod(
        scope,
        service<Api>(ctx, 'apiProxy').sessions,
        'selectModel',
        (select) => (request) => (applies(request.payload.sessionId) ? spare(() => select(request)) : select(request)),
      )
    },
  }
}
