/** Sharing a tab: the entry in its menu, and the mark on it. */
import { Eye } from 'lucide-react'
import type { ReactNode } from 'react'
import { defineFeature } from '../../../platform/client/feature.ts'
import { connect } from '../../../platform/client/remote.ts'
import { localize, useLocalize } from '../../../platform/client/text.ts'
import { terminal } from '../../../terminal/client/index.tsx'
import type { TabTarget } from '../../../terminal/client/types.ts'
import type { api } from '../protocol.ts'

const id = 'shared-terminal'
const remote = connect<typeof api>(id)

/** The badge of the same tab keeps the feed current. */
const isShared = ({ chat, tab }: TabTarget): boolean =>
  Boolean(remote.feed('shared', chat).get().value?.includes(tab.id))

function Badge({ chat, tab }: TabTarget): ReactNode {
  const label = useLocalize()({ en: 'Shared with the agent', zh: '已与智能体共享' })
  return (
    remote.useFeed('shared', chat).value?.includes(tab.id) && (
      <Eye role="img" aria-label={label} color="var(--dsw-alias-state-business-primary)">
        <title>{label}</title>
      </Eye>
    )
  )
}

export const sharedTerminal = defineFeature({
  id,
  uses: { terminal },
  start({ scope, uses }) {
    uses.terminal.addTabBadge(scope, Badge)
    uses.terminal.addTabAction(scope, {
      label: (target) =>
        localize(
          isShared(target) ? { en: 'Stop sharing', zh: '停止共享' } : { en: 'Share with agent', zh: '与智能体共享' },
        ),
      run: (target) => remote.call('share', { chat: target.chat, tab: target.tab.id, shared: !isShared(target) }),
    })
  },
})
