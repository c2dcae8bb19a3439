/** Worktree in the page: the toggle, and the chip, which loads with the first chat in a repository. */
import type { ComponentType, ReactNode } from 'react'
import type { BlankChatsPort } from '../../dsh/ports/client/blank-chats.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import { defineFeature } from '../../platform/client/feature.ts'
import { onDemand } from '../../platform/client/kit/guarded.tsx'
import { useChat } from '../../platform/client/page.ts'
import type { Diff, Patch } from '../protocol.ts'
import { actions, rows, type Action, type Row } from './extensions.ts'
import { remote } from './remote.ts'
import { Toggle } from './toggle.tsx'

export interface WorktreeUi {
  addAction(scope: Scope, action: Action): void
  addRow(scope: Scope, row: Row): void
  /** A list of changed files, each of which opens to its hunks. */
  DiffView: ComponentType<{ diff: Diff; patch: (path: string, signal: AbortSignal) => Promise<Patch> }>
}

const Chip = onDemand(async () => (await import('./chip.tsx')).Chip)
const Problem = onDemand(async () => (await import('./problem.tsx')).Problem)
const DiffView = onDemand(async () => (await import('./diff-view.tsx')).DiffView)

/** A blank chat has no place under its composer, so there the chip goes above. */
function Around({ chat, above, blanks }: { chat: string; above?: boolean; blanks: BlankChatsPort }): ReactNode {
  const view = remote.useFeed('chat', chat).value
  const blank = useChat(chat)?.blank ?? false
  if (!view) return null
  const problem = view.stranded ?? view.worktree?.problem
  if (above && problem) return <Problem chat={chat} problem={problem} onMoved={(next) => blanks.open(next)} />
  const inProject = view.preferred && !view.unavailable && !blank
  return Boolean(above) === blank && (view.worktree || inProject) && <Chip chat={chat} worktree={view.worktree} />
}

export const worktree = defineFeature({
  id: 'worktree',
  ports: ['blankChats'],
  start({ inChat, ports: { blankChats } }): WorktreeUi {
    blankChats.choose((project, blanks) => remote.call('chooseBlank', { project, blanks }))
    const entry = { id: 'worktree', order: -50 }
    inChat('composer-tools', { ...entry, order: 50 }, ({ chat }) => <Toggle chat={chat} blanks={blankChats} />)
    inChat('above-composer', entry, ({ chat }) => <Around chat={chat} blanks={blankChats} above />)
    inChat('under-composer', entry, ({ chat }) => <Around chat={chat} blanks={blankChats} />)
    return {
      DiffView,
      addAction: (scope, action) => actions.add(scope, action),
      addRow: (scope, row) => rows.add(scope, row),
    }
  },
})
