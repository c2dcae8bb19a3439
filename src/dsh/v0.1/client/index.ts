/** The browser adapters that are for DSH 0.1 alone. Each needs something that 0.2 lacks. */
import type { Adapter } from '../../common/adapter.ts'
import { listenForKeys } from '../../common/client/shortcuts.ts'
import type { ShortcutsPort } from '../../ports/client/shortcuts.ts'

export { blankChats } from './blank-chats.ts'
export { chatView } from './chat-view.ts'
export { chats } from './chats.ts'

export const shortcuts: Adapter<ShortcutsPort> = {
  // This marks a DSH with no shortcut service, as opposed to one whose service has not loaded yet.
  needs: ['sessions.open'],
  open: (_ctx, { signal }) => ({ add: (shortcut) => listenForKeys(shortcut, signal) }),
}
