/** Shows a worktree's port in its chip and in the list. */
import { defineFeature } from '../../../platform/client/feature.ts'
import { onDemand } from '../../../platform/client/kit/guarded.tsx'
import { worktree } from '../../../worktree/client/index.tsx'

const id = 'worktree-ports'
const Component = onDemand(async () => (await import('./link.tsx')).PortLink)

export const worktreePorts = defineFeature({
  id,
  uses: { worktree },
  start({ scope, uses }) {
    for (const place of ['chip', 'list'] as const) uses.worktree.addRow(scope, { id, place, Component })
  },
})
