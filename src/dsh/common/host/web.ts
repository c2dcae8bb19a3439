import type { WebPort } from '../../ports/host/web.ts'
import type { Adapter } from '../adapter.ts'
import { service } from '../cordis.ts'

interface WebServer {
  register(route: { kind: 'prefix'; path: string; handler: Parameters<WebPort['route']>[1] }): () => void
  registerUpgrade(route: { path: string; handler: Parameters<WebPort['upgrade']>[1] }): () => void
}

export const web: Adapter<WebPort> = {
  needs: ['webServer.register', 'webServer.registerUpgrade'],
  open(ctx) {
    const server = service<WebServer>(ctx, 'webServer')
    return {
      route: (path, handler) => server.register({ kind: 'prefix', path, handler }),
      upgrade: (path, handler) => server.registerUpgrade({ path, handler }),
    }
  },
}
