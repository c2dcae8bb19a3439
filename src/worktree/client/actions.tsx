/** What the chip's buttons do. It loads with the first click. */
import { List } from 'lucide-react'
import { Dialog } from '../../platform/client/kit/dialog.tsx'
import { showLayer, toast } from '../../platform/client/kit/layers.ts'
import { showMenu } from '../../platform/client/kit/menu.tsx'
import { defineText, translator } from '../../platform/client/text.ts'
import type { WorktreeView } from '../protocol.ts'
import type { Subject } from './extensions.ts'
import { DiffDialog, Obstacles } from './home-dialogs.tsx'
import { showList } from './list.tsx'
import { menuOf } from './menu.tsx'
import { remote } from './remote.ts'

export { showList }

const t = translator(
  defineText({
    en: { all: 'All worktrees…', copied: 'Files copied in: {n}', notCopied: 'The edits were not copied in' },
    zh: { all: '所有工作树…', copied: '已复制 {n} 个文件', notCopied: '未能复制这些修改' },
  }),
)

export function openMenu(anchor: Element, subject: Subject): void {
  showMenu(anchor, [...menuOf(subject), { label: t('all'), icon: <List />, run: showList }])
}

export function showDiff(worktree: WorktreeView): Promise<void> {
  return showLayer((close) => <DiffDialog worktree={worktree} onClose={close} />)
}

export async function copyIn(branch: string): Promise<void> {
  const outcome = await remote.call('copyIn', { branch })
  if (outcome.done) return toast(t('copied', { n: outcome.files.length }))
  await showLayer((close) => (
    <Dialog title={t('notCopied')} onClose={close}>
      <Obstacles outcome={outcome} />
    </Dialog>
  ))
}
