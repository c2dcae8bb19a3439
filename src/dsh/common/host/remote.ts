import type { RemotePort } from '../../ports/host/remote.ts'
import type { Release } from '../../ports/scope.ts'
import type { Adapter } from '../adapter.ts'

export const remote: Adapter<RemotePort> = {
  needs: ['typert.register'],
  open: (ctx, scope) => ({
    serve({ namespace, methods }, answer) {
      const service: Record<string, unknown> = {}
      for (const [method, { length }] of Object.entries(methods)) {
        service[method] = (...args: unknown[]) => answer(method, args.slice(0, length), args[length] as AbortSignal)
      }
      // What DSH's `bindTypertRemote` returns. The gateway calls only a service that carries it.
      service.typertRemote = Object.freeze({ service, serviceKey: namespace, namespace })
      scope.defer((ctx as unknown as { provide(name: string, value: object): Release }).provide(namespace, service))
    },
  }),
}
