import type { Components, LookPort } from '../../ports/client/look.ts'
import type { Adapter } from '../adapter.ts'
import { service } from '../cordis.ts'
import { sharedModule } from './shared-modules.ts'

interface Locale {
  getSnapshot(): { active: string }
  subscribe(listener: () => void): () => void
}

const DARK = 'data-ds-dark-theme'
const USED = ['Button', 'Input', 'Tooltip', 'Menu', 'Modal'] as const
const primitives = (): Components => sharedModule('@deepseek-ai/dsh-client-ui-primitives') as Components

export const look: Adapter<LookPort> = {
  needs: ['locale.getSnapshot', 'locale.subscribe'],
  check: () => USED.find((name) => !primitives()[name]),
  open(ctx) {
    const locale = service<Locale>(ctx, 'locale')
    return {
      components: primitives(),
      language: { get: () => locale.getSnapshot().active, listen: (listener) => locale.subscribe(listener) },
      dark: {
        get: () => document.body.hasAttribute(DARK),
        listen(listener) {
          const observer = new MutationObserver(listener)
          observer.observe(document.body, { attributeFilter: [DARK] })
          return () => observer.disconnect()
        },
      },
    }
  },
}
