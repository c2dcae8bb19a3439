import type { AddressPort } from '../../ports/client/address.ts'
import type { Adapter } from '../adapter.ts'

export const address: Adapter<AddressPort> = {
  needs: [],
  open: () => ({
    http: (path) => new URL(path, document.baseURI),
    socket(path) {
      const desktop = Reflect.get(globalThis, '__DSH_TRANSPORT__') as { streamBaseUrl?: string } | undefined
      const url = new URL(path, desktop?.streamBaseUrl ?? document.baseURI)
      url.protocol = url.protocol.replace('http', 'ws')
      return url
    },
  }),
}
