/** DSH 0.2 has a login, but 0.2.2 does not apply it to a plugin's routes, and later ones also admit a chat's viewers. */
import type { IncomingMessage } from 'node:http'
import type { Adapter } from '../../common/adapter.ts'
import { openWeb, WEB_NEEDS } from '../../common/host/web.ts'
import type { WebPort } from '../../ports/host/web.ts'

interface Connection {
  admit(request: IncomingMessage): { peer?: { principal?: { kind: string } } }
}

export const web: Adapter<WebPort> = {
  needs: [...WEB_NEEDS, 'connection.admit'],
  open: (ctx) => ({
    ...openWeb(ctx),
    admits: (request) =>
      (ctx.get('connection') as Connection | undefined)?.admit(request).peer?.principal?.kind === 'owner',
  }),
}
