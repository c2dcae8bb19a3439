/** The dialogs that take a worktree's work home. Each shows what it will do before it does it. */
import { useState, type ReactNode } from 'react'
import { Button } from '../../platform/client/kit/controls.tsx'
import { Dialog } from '../../platform/client/kit/dialog.tsx'
import { toast } from '../../platform/client/kit/layers.ts'
import { Pending, useLoad } from '../../platform/client/kit/load.tsx'
import { Paths, TaskDialog } from '../../platform/client/kit/task-dialog.tsx'
import { page, useChat } from '../../platform/client/page.ts'
import { defineText, useText } from '../../platform/client/text.ts'
import type { Outcome, WorktreeView } from '../protocol.ts'
import { DiffView } from './diff-view.tsx'
import { remote } from './remote.ts'

export const text = defineText({
  en: {
    diff: 'Changes against {base}',
    commit: 'Commit',
    merge: 'Merge into {base}',
    squash: 'Squash into {base}',
    apply: 'Apply to the main checkout',
    push: 'Push',
    commitAbout: 'Commits every change in {branch}. Git hooks do not run.',
    mergeAbout: 'Adds the commits of {branch} to your local {base}. Uncommitted changes are committed first.',
    squashAbout: 'Adds all changes of {branch} to your local {base} as one commit.',
    applyAbout: 'Writes all changes of {branch} to {root} as uncommitted edits.',
    pushAbout: 'Pushes {branch} to the remote under the same name. Uncommitted changes are not pushed.',
    mergeAction: 'Merge',
    squashAction: 'Squash',
    applyAction: 'Apply',
    commitDone: 'Committed',
    mergeDone: 'Merged into {base}',
    squashDone: 'Squashed into {base}',
    applyDone: 'Applied to the main checkout',
    pushDone: 'Pushed {branch} to {remote}',
    message: 'Commit message',
    files: 'Files that will change ({n})',
    nothing: 'There is nothing to bring over.',
    conflicts: 'These files conflict, so nothing is changed',
    resolveHelp: 'Merge {base} into {branch} and resolve the conflicts there, then try again.',
    resolve: 'Ask the agent',
    resolveDraft: 'Commit your work, merge the local branch {base} into this branch, and resolve the conflicts.',
    inTheWay: 'Uncommitted or ignored files are in the way, so nothing is changed',
  },
  zh: {
    diff: '相对于 {base} 的更改',
    commit: '提交',
    merge: '合并到 {base}',
    squash: '压缩合并到 {base}',
    apply: '应用到主检出目录',
    push: '推送',
    commitAbout: '提交 {branch} 中的全部更改。不会运行 git 钩子。',
    mergeAbout: '将 {branch} 的提交加入本地 {base}。未提交的更改会先提交。',
    squashAbout: '将 {branch} 的全部更改作为一个提交加入本地 {base}。',
    applyAbout: '将 {branch} 的全部更改作为未提交的修改写入 {root}。',
    pushAbout: '将 {branch} 以同名推送到远程。未提交的更改不会推送。',
    mergeAction: '合并',
    squashAction: '压缩合并',
    applyAction: '应用',
    commitDone: '已提交',
    mergeDone: '已合并到 {base}',
    squashDone: '已压缩合并到 {base}',
    applyDone: '已应用到主检出目录',
    pushDone: '已将 {branch} 推送到 {remote}',
    message: '提交信息',
    files: '将更改的文件（{n}）',
    nothing: '没有需要带回的更改。',
    conflicts: '以下文件存在冲突，因此未做任何更改',
    resolveHelp: '请先将 {base} 合并到 {branch} 并在其中解决冲突，然后重试。',
    resolve: '交给智能体',
    resolveDraft: '请提交你的工作，将本地分支 {base} 合并到当前分支，并解决冲突。',
    inTheWay: '以下未提交或被忽略的文件会被覆盖，因此未做任何更改',
  },
})

interface Props {
  worktree: WorktreeView
  onClose: () => void
}

export const fillOf = ({ branch, baseBranch, root, changes }: WorktreeView): Record<string, string> => ({
  branch: changes?.head ?? branch,
  base: baseBranch,
  root,
})

export function Obstacles({ outcome }: { outcome: Outcome }): ReactNode {
  const t = useText(text)
  return (
    <>
      <Paths bad title={t('conflicts')} paths={outcome.conflicts} />
      <Paths bad title={t('inTheWay')} paths={outcome.inTheWay} />
    </>
  )
}

/** The way on from a conflict. The request is only drafted, and only in the chat that is on screen. */
function Resolve({ worktree, onClose }: Props): ReactNode {
  const t = useText(text)
  const chat = worktree.sessionId
  const fill = fillOf(worktree)
  function ask(): void {
    onClose()
    // After the dialog has given the focus back.
    setTimeout(() => page.chats.addToDraft(chat!, t('resolveDraft', fill)))
  }
  return (
    <div className="dd-row">
      <p className="dd-text dd-grow">{t('resolveHelp', fill)}</p>
      {chat === page.chats.current.get() && (
        <Button variant="outline" size="sm" onClick={ask}>
          {t('resolve')}
        </Button>
      )}
    </div>
  )
}

/** It starts as the chat's title. */
function useMessage({ sessionId }: WorktreeView): [message: string, field: ReactNode] {
  const t = useText(text)
  const [message, setMessage] = useState(useChat(sessionId ?? undefined)?.title ?? '')
  const field = (
    <textarea
      data-autofocus
      rows={3}
      aria-label={t('message')}
      placeholder={t('message')}
      value={message}
      onChange={(event) => setMessage(event.target.value)}
    />
  )
  return [message, field]
}

export function DiffDialog({ worktree, onClose }: Props): ReactNode {
  const t = useText(text)
  const { branch } = worktree
  const loaded = useLoad((signal) => remote.call('diff', { branch }, signal))
  const diff = loaded.value
  return (
    <Dialog wide title={t('diff', fillOf(worktree))} onClose={onClose}>
      <Pending {...loaded} />
      {diff && (
        <DiffView
          diff={diff}
          patch={(path, signal) => remote.call('patch', { branch, from: diff.from, to: diff.to, path }, signal)}
        />
      )}
    </Dialog>
  )
}

export function CommitDialog({ worktree, onClose }: Props): ReactNode {
  const t = useText(text)
  const [message, field] = useMessage(worktree)
  const run = async (): Promise<void> => {
    await remote.call('commit', { branch: worktree.branch, message })
    toast(t('commitDone'))
    onClose()
  }
  const words = { title: t('commit'), description: t('commitAbout', fillOf(worktree)), action: t('commit') }
  return (
    <TaskDialog {...words} ready={message.trim() !== ''} run={run} onClose={onClose}>
      {field}
    </TaskDialog>
  )
}

export function HomeDialog({ worktree, how, onClose }: Props & { how: 'merge' | 'squash' | 'apply' }): ReactNode {
  const t = useText(text)
  const { branch, changes } = worktree
  const fill = fillOf(worktree)
  const [message, field] = useMessage(worktree)
  const preview = useLoad((signal) => remote.call('bringHome', { branch, how, preview: true }, signal))
  const [refusal, setRefusal] = useState<Outcome>()
  const outcome = refusal ?? preview.value
  const blocked = outcome !== undefined && outcome.conflicts.length + outcome.inTheWay.length > 0
  const possible = outcome !== undefined && !blocked && outcome.files.length > 0
  const commits = how === 'squash' || (how === 'merge' && changes?.uncommitted !== 0)

  const run = async (): Promise<void> => {
    const result = await remote.call('bringHome', { branch, how, message, preview: false })
    if (!result.done) return setRefusal(result)
    toast(t(`${how}Done`, fill))
    onClose()
  }
  const words = { title: t(how, fill), description: t(`${how}About`, fill), action: t(`${how}Action`) }
  return (
    <TaskDialog {...words} ready={possible && (!commits || message.trim() !== '')} run={run} onClose={onClose}>
      {commits && (possible || !outcome) && field}
      <Pending {...preview} />
      {how !== 'apply' && Boolean(outcome?.conflicts.length) && <Resolve worktree={worktree} onClose={onClose} />}
      {outcome && <Obstacles outcome={outcome} />}
      {possible && <Paths title={t('files', { n: outcome.files.length })} paths={outcome.files} />}
      {outcome && !blocked && !possible && <p className="dd-text">{t('nothing')}</p>}
    </TaskDialog>
  )
}

export function PushDialog({ worktree, onClose }: Props): ReactNode {
  const t = useText(text)
  const run = async (signal: AbortSignal): Promise<void> => {
    toast(t('pushDone', await remote.call('push', { branch: worktree.branch }, signal)))
    onClose()
  }
  const words = { title: t('push'), description: t('pushAbout', fillOf(worktree)), action: t('push') }
  return <TaskDialog {...words} ready run={run} onClose={onClose} />
}
