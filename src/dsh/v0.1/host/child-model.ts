/** On DSH 0.1, choosing a model in any chat also saves it as the user's default. This keeps a choice to its chat. */
import { AsyncLocalStorage } from 'node:async_hooks'
import { service, wrapMethod, type Cordis } from '../../common/cordis.ts'
import type { Scope } from '../../ports/scope.ts'
import { callSessions, type RpcRequest, type RpcResponse } from './api-proxy.ts'

interface Api {
  sessions: { selectModel(request: RpcRequest<{ sessionId: string }>): Promise<RpcResponse> }
}

interface DefaultModel {
  saveSelection(selection: unknown): Promise<void>
}

export interface LocalModels {
  /** Selects in `to` the model and effort that are selected in `from` now, used yet or not. */
  copy(from: string, to: string): Promise<void>
  keepLocal(applies: (chat: string) => boolean): void
}

export const MODEL_NEEDS = [
  'apiProxy.sessions.models',
  'apiProxy.sessions.selectModel',
  'agentDefaultModel.saveSelection',
]

export function localModels(ctx: Cordis, scope: Scope): LocalModels {
  const local = new AsyncLocalStorage<true>()
  scope.defer(() => local.disable())
  wrapMethod(scope, service<DefaultModel>(ctx, 'agentDefaultModel'), 'saveSelection', (save) => async (selection) => {
    if (!local.getStore()) await save(selection)
  })
  return {
    async copy(from, to) {
      const { current } = await callSessions<{ current: object }>(ctx, 'models', { sessionId: from })
      await local.run(true, () => callSessions(ctx, 'selectModel', { ...current, sessionId: to }))
    },
    keepLocal(applies) {
      wrapMethod(
        scope,
        service<Api>(ctx, 'apiProxy').sessions,
        'selectModel',
        (select) => (request) =>
          applies(request.payload.sessionId) ? local.run(true, select, request) : select(request),
      )
    },
  }
}
