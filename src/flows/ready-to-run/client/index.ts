/** The set-up command in the page: a line in the chip, and an entry in the worktree's menu. Both load on demand. */
import { Wrench } from 'lucide-react'
import { createElement } from 'react'
import { defineFeature } from '../../../platform/client/feature.ts'
import { onDemand } from '../../../platform/client/kit/guarded.tsx'
import { localize } from '../../../platform/client/text.ts'
import { terminal } from '../../../terminal/client/index.tsx'
import { worktree } from '../../../worktree/client/index.tsx'

const id = 'ready-to-run'

export const readyToRun = defineFeature({
  id,
  uses: { worktree, terminal },
  start({ scope, uses }) {
    const Component = onDemand(async () => (await import('./line.tsx')).lineFor(uses.terminal))
    uses.worktree.addRow(scope, { id, place: 'chip', Component })
    uses.worktree.addAction(scope, {
      icon: createElement(Wrench),
      label: () => localize({ en: 'Set-up command…', zh: '初始化命令…' }),
      run: async (subject) => (await import('./dialog.tsx')).editCommand(subject),
    })
  },
})
