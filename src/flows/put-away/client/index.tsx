/** "Put away" in the worktree's menu, and bringing a desk back when the user goes to its chat. */
import { Archive } from 'lucide-react'
import { defineFeature } from '../../../platform/client/feature.ts'
import { showError } from '../../../platform/client/kit/layers.ts'
import { page } from '../../../platform/client/page.ts'
import { localize } from '../../../platform/client/text.ts'
import { worktree } from '../../../worktree/client/index.tsx'
import { remote } from './remote.ts'

export const putAway = defineFeature({
  id: 'put-away',
  uses: { worktree },
  start({ scope, uses }) {
    uses.worktree.addAction(scope, {
      icon: <Archive />,
      label: (subject) =>
        subject.worktree.state === 'ready' ? localize({ en: 'Put away…', zh: '收起工作台…' }) : undefined,
      run: async (subject) => (await import('./dialog.tsx')).showPutAway(subject),
    })

    // The chat that the page starts on was not chosen, so it stays put away.
    const { current } = page.chats
    let last = current.get()
    scope.defer(
      current.listen(() => {
        const chat = current.get() ?? last
        if (last && chat && chat !== last) remote.call('reopen', { chat }).catch(showError)
        last = chat
      }),
    )
  },
})
