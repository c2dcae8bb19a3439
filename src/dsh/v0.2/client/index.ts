/** The browser adapters that are for DSH 0.2 alone. Each needs something that 0.1 lacks, where only this much loads. */
import type { Adapter } from '../../common/adapter.ts'
import { transcriptSelection } from '../../common/client/selection.ts'
import type { ChatViewPort } from '../../ports/client/chat-view.ts'
import type { ShortcutsPort } from '../../ports/client/shortcuts.ts'
import type { SidebarPort } from '../../ports/client/sidebar.ts'

export { blankChats, chats } from './chats.ts'

export const chatView: Adapter<ChatViewPort> = {
  needs: ['sessions.retain', 'slots.register', 'conversation.input.for'],
  open(ctx, scope) {
    let view: ReturnType<ChatViewPort['load']> | undefined
    return {
      async load() {
        const { embeddedChat } = await import('./embedded.tsx')
        return (view ??= Promise.resolve(embeddedChat(ctx, scope)))
      },
      selection: transcriptSelection,
    }
  },
}

export const shortcuts: Adapter<ShortcutsPort> = {
  needs: ['shortcuts.register'],
  open: (ctx, scope) => ({
    add: (shortcut) => void import('./shortcuts.ts').then(({ addShortcut }) => addShortcut(ctx, scope, shortcut)),
  }),
}

export const sidebar: Adapter<SidebarPort> = {
  needs: ['sidebarRight.registerCloseHandler', 'sidebarRight.openTabs', 'sidebarRightTabs.register', 'slots.register'],
  open: (ctx, scope) => ({ load: async (tabs) => (await import('./sidebar.tsx')).hostTabs(ctx, scope, tabs) }),
}
