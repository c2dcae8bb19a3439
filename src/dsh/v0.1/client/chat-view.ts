import type { Adapter } from '../../common/adapter.ts'
import { transcriptSelection } from '../../common/client/selection.ts'
import type { ChatViewPort } from '../../ports/client/chat-view.ts'

export const chatView: Adapter<ChatViewPort> = {
  needs: ['slots.renderSlot', 'sessions.provideInfo', 'sessions.binding', 'sessions.list'],
  open: (ctx) => ({
    load: async () => (await import('./embedded/view.tsx')).embeddedChat(ctx),
    selection: transcriptSelection,
  }),
}
