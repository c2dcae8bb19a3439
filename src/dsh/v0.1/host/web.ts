import type { Adapter } from '../../common/adapter.ts'
import { service } from '../../common/cordis.ts'
import { openWeb, WEB_NEEDS } from '../../common/host/web.ts'
import type { WebPort } from '../../ports/host/web.ts'

/** It waits for `connection`, since only that tells whether this DSH has a login, which our routes must not bypass. */
export const web: Adapter<WebPort> = {
  needs: [...WEB_NEEDS, 'connection'],
  check(ctx) {
    const connection = service<object>(ctx, 'connection')
    return 'admit' in connection || 'authenticatedUrl' in connection ? 'connection.admit' : undefined
  },
  open: openWeb,
}
