/** On DSH 0.1, choosing a model in any chat also saves it as the user's default. This keeps a choice to its chat. */
import { service, wrapMethod, type Cordis } from '../../common/cordis.ts'
import { DEFAULT_MODEL_NEEDS, sparingDefaultModel } from '../../common/host/children.ts'
import type { Scope } from '../../ports/scope.ts'
import { callSessions, type RpcRequest, type RpcResponse } from './api-proxy.ts'

interface Api {
  sessions: { selectModel(request: RpcRequest<{ sessionId: string }>): Promise<RpcResponse> }
}

export interface LocalModels {
  /** Selects in `to` the model and effort that are selected in `from` now, used yet or not. */
  copy(from: string, to: string): Promise<void>
  keepLocal(applies: (chat: string) => boolean): void
}

export const MODEL_NEEDS = ['apiProxy.sessions.models', 'apiProxy.sessions.selectModel', ...DEFAULT_MODEL_NEEDS]

export function localModels(ctx: Cordis, scope: Scope): LocalModels {
  const spare = sparingDefaultModel(ctx, scope)
  return {
    async copy(from, to) {
      const { current } = await callSessions<{ current: object }>(ctx, 'models', { sessionId: from })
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
