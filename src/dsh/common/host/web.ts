import type { WebPort } from '../../ports/host/web.ts'
import { service, type Cordis } from '../cordis.ts'
import { noteBrowser } from './language.ts'

interface WebServer {
  register(route: { kind: 'prefix'; path: string; handler: Parameters<WebPort['route']>[1] }): () => void
  registerUpgrade(route: { path: string; handler: Parameters<WebPort['upgrade']>[1] }): () => void
}

export const WEB_NEEDS = ['webServer.register', 'webServer.registerUpgrade']

export function openWeb(ctx: Cordis): WebPort {
  const server = service<WebServer>(ctx, 'webServer')
  return {
    route: (path, handler) => server.register({ kind: 'prefix', path, handler }),
    upgrade: (path, handler) =>
      server.registerUpgrade({
        path,
        handler(request, ...rest) {
          noteBrowser(request)
          return handler(request, ...rest)
        },
      }),
  }
}
