/** Removing one worktree, and tidying all that are done with. Both first name what is saved and what is not. */
import type { ReactNode } from 'react'
import { toast } from '../../platform/client/kit/layers.ts'
import { Pending, useLoad } from '../../platform/client/kit/load.tsx'
import { Paths, TaskDialog } from '../../platform/client/kit/task-dialog.tsx'
import { defineText, useText } from '../../platform/client/text.ts'
import { remote } from './remote.ts'

const text = defineText({
  en: {
    title: 'Remove {branch}',
    about: 'The branch and its commits stay. The worktree comes back when you reopen its chat.',
    remove: 'Remove',
    force: 'Save and remove',
    saved: 'Saved, and restored with the worktree',
    dropped: 'Ignored files that will be deleted',
    running: 'Its chat is running. Stop it first.',
    terminal: 'Its terminals will be stopped.',
    repl: 'Its REPL will be stopped.',
    tidy: 'Tidy worktrees',
    tidyAbout:
      'Removes the worktrees that are merged, clean and unused. Their branches stay, and each can be restored.',
    going: 'Worktrees that will be removed ({n})',
    nothing: 'No worktree is merged, clean and unused.',
    tidied: 'Worktrees removed: {n}',
  },
  zh: {
    title: '移除 {branch}',
    about: '分支及其提交会保留。重新打开其对话时，工作树会自动恢复。',
    remove: '移除',
    force: '保存并移除',
    saved: '将保存，并随工作树一起恢复',
    dropped: '将被删除的已忽略文件',
    running: '其对话正在运行，请先停止。',
    terminal: '其终端将被停止。',
    repl: '其 REPL 将被停止。',
    tidy: '整理工作树',
    tidyAbout: '移除已合并、无更改且未使用的工作树。分支会保留，每个都可恢复。',
    going: '将被移除的工作树（{n}）',
    nothing: '没有已合并、无更改且未使用的工作树。',
    tidied: '已移除 {n} 个工作树',
  },
})

export function RemoveDialog({ branch, onClose }: { branch: string; onClose: () => void }): ReactNode {
  const t = useText(text)
  const loaded = useLoad((signal) => remote.call('planRemoval', { branch }, signal))
  const { dirty = [], included = [], dropped = [], busy = [] } = loaded.value ?? {}
  const running = busy.includes('chat')
  const run = (): Promise<void> =>
    remote.call('remove', { branch, force: dirty.length + busy.length > 0 }).then(onClose)
  const words = { title: t('title', { branch }), description: t('about'), action: t(dirty.length ? 'force' : 'remove') }
  return (
    <TaskDialog {...words} ready={Boolean(loaded.value) && !running} run={run} onClose={onClose}>
      <Pending {...loaded} />
      {running && <p className="dd-text dd-error">{t('running')}</p>}
      {(['terminal', 'repl'] as const).map(
        (user) =>
          !running &&
          busy.includes(user) && (
            <p key={user} className="dd-text dd-error">
              {t(user)}
            </p>
          ),
      )}
      <Paths title={t('dropped')} paths={dropped} />
      <Paths title={t('saved')} paths={[...dirty, ...included]} />
    </TaskDialog>
  )
}

export function TidyDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useText(text)
  const loaded = useLoad((signal) => remote.call('planTidy', {}, signal))
  const plans = loaded.value ?? []
  const branches = plans.map((plan) => plan.branch)
  const all = (kind: 'included' | 'dropped'): string[] =>
    plans.flatMap((plan) => plan[kind].map((path) => `${plan.branch}/${path}`))
  const run = async (signal: AbortSignal): Promise<void> => {
    toast(t('tidied', { n: (await remote.call('tidy', { branches }, signal)).length }))
    onClose()
  }
  const words = { title: t('tidy'), description: t('tidyAbout'), action: t('remove') }
  return (
    <TaskDialog {...words} ready={plans.length > 0} run={run} onClose={onClose}>
      <Pending {...loaded} />
      {loaded.value?.length === 0 && <p className="dd-text">{t('nothing')}</p>}
      <Paths title={t('going', { n: plans.length })} paths={branches} />
      <Paths title={t('dropped')} paths={all('dropped')} />
      <Paths title={t('saved')} paths={all('included')} />
    </TaskDialog>
  )
}
