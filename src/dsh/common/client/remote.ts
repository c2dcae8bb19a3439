import type { RemotePort } from '../../ports/client/remote.ts'
import type { Release } from '../../ports/scope.ts'
import type { Adapter } from '../adapter.ts'
import { service } from '../cordis.ts'
import { descriptorsOf, PACKAGE } from '../typert.ts'

type Method = (...args: unknown[]) => unknown

/** The host validates, so no schema library is needed in the page. */
const ANY = { parse: (value: unknown) => value }

/** DSH throws unless every parameter is passed. Its methods are configurable getters, so this one fills the gaps. */
function allowFewer(namespace: object, method: string, count: number): void {
  const descriptor = Object.getOwnPropertyDescriptor(namespace, method)
  if (!descriptor?.get || !descriptor.configurable) return
  Object.defineProperty(namespace, method, {
    get(this: object): Method {
      const call = descriptor.get?.call(this) as Method
      return (...args) => {
        const signal = args.at(-1) instanceof AbortSignal ? args.splice(-1) : []
        return call(...Array.from({ length: count }, (_, index) => args[index]), ...signal)
      }
    },
  })
}

export const remote: Adapter<RemotePort> = {
  needs: ['remote.$mount'],
  open: (ctx, scope) => ({
    async mount(shape) {
      const gateway = service<{ $mount(contribution: object): Promise<Release> }>(ctx, 'remote')
      scope.defer(await gateway.$mount({ package: PACKAGE, descriptors: descriptorsOf(shape, () => ANY) }))
      const namespace = service<object>(ctx, `remote.${shape.namespace}`)
      for (const [method, parameters] of Object.entries(shape.methods)) {
        if (parameters.at(-1)?.endsWith('?')) allowFewer(namespace, method, parameters.length)
      }
      return namespace
    },
  }),
}
