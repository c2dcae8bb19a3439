/** The menu of one worktree, for the chip and for a row of the list. */
import {
  ArchiveRestore,
  FileDiff,
  FolderInput,
  GitCommitHorizontal,
  GitMerge,
  Layers,
  Trash2,
  Upload,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { showLayer } from '../../platform/client/kit/layers.ts'
import type { MenuItem } from '../../platform/client/kit/menu.tsx'
import { localize, translator } from '../../platform/client/text.ts'
import { actions, type Subject } from './extensions.ts'
import { CommitDialog, DiffDialog, fillOf, HomeDialog, PushDialog, text } from './home-dialogs.tsx'
import { remote } from './remote.ts'
import { RemoveDialog } from './removal-dialogs.tsx'

const t = translator(text)

export function menuOf(subject: Subject): MenuItem[] {
  const { worktree } = subject
  const { branch, state, changes } = worktree
  const fill = fillOf(worktree)
  const opens = (label: string, icon: ReactNode, render: (close: () => void) => ReactNode, disabled = false) => ({
    label: `${label}…`,
    icon,
    disabled,
    run: () => showLayer(render),
  })
  const home = (how: 'merge' | 'squash' | 'apply', icon: ReactNode): MenuItem =>
    opens(t(how, fill), icon, (close) => <HomeDialog worktree={worktree} how={how} onClose={close} />)
  const added = actions.get().flatMap((action): MenuItem[] => {
    const label = action.label(subject)
    return label === undefined ? [] : [{ label, icon: action.icon, run: () => action.run(subject) }]
  })
  const remove = opens(localize({ en: 'Remove', zh: '移除' }), <Trash2 />, (close) => (
    <RemoveDialog branch={branch} onClose={close} />
  ))
  const restore = {
    label: localize({ en: 'Restore', zh: '恢复' }),
    icon: <ArchiveRestore />,
    run: () => remote.call('restore', { branch }),
  }

  if (state === 'blank') return added
  if (state === 'removed') return [restore, ...added]
  if (state === 'missing') return [restore, ...added, remove]
  const clean = changes?.uncommitted === 0
  return [
    opens(t('diff', fill), <FileDiff />, (close) => <DiffDialog worktree={worktree} onClose={close} />),
    opens(t('commit'), <GitCommitHorizontal />, (close) => <CommitDialog worktree={worktree} onClose={close} />, clean),
    home('merge', <GitMerge />),
    home('squash', <Layers />),
    home('apply', <FolderInput />),
    opens(t('push'), <Upload />, (close) => <PushDialog worktree={worktree} onClose={close} />),
    'separator',
    ...added,
    remove,
  ]
}
