/** From a failed command, or selected output, to a draft in a composer. Nothing is sent until the user sends it. */
import type { Scope } from '../../../dsh/ports/scope.ts'
import { defineFeature } from '../../../platform/client/feature.ts'
import { page } from '../../../platform/client/page.ts'
import { localize } from '../../../platform/client/text.ts'
import type { Localized } from '../../../platform/failure.ts'
import { sideChat } from '../../../side-chat/client/index.tsx'
import { terminal } from '../../../terminal/client/index.tsx'
import type { Action, FailedCommand, SelectedText, TerminalUi } from '../../../terminal/client/types.ts'

type Put = (chat: string, draft: string) => unknown

function offer(scope: Scope, ui: TerminalUi, label: Localized, put: Put): void {
  const action: Action<FailedCommand | SelectedText> = {
    label: () => localize(label),
    run: async (target) => put(target.chat, (await import('./draft.ts')).draftOf(target)),
  }
  ui.addCommandAction(scope, action)
  ui.addSelectionAction(scope, action)
}

export const askInSideChat = defineFeature({
  id: 'ask-in-side-chat',
  uses: { terminal, sideChat },
  start({ scope, uses }) {
    const label = { en: 'Ask in side chat', zh: '在侧边对话中提问' }
    offer(scope, uses.terminal, label, (chat, draft) => uses.sideChat.open(chat, { draft }))
  },
})

export const sendToAgent = defineFeature({
  id: 'send-to-agent',
  uses: { terminal },
  start({ scope, uses }) {
    const label = { en: 'Send to agent', zh: '发送给智能体' }
    offer(scope, uses.terminal, label, (chat, draft) => page.chats.addToDraft(chat, draft))
  },
})
