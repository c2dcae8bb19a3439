/** Says what putting a desk away will stop, save and delete, and then does it. */
import type { ReactNode } from 'react'
import { showLayer, toast } from '../../../platform/client/kit/layers.ts'
import { Pending, useLoad } from '../../../platform/client/kit/load.tsx'
import { Paths, TaskDialog } from '../../../platform/client/kit/task-dialog.tsx'
import { page, useObservable } from '../../../platform/client/page.ts'
import { dock } from '../../../platform/client/panels/layout.ts'
import { defineText, useText } from '../../../platform/client/text.ts'
import type { Subject } from '../../../worktree/client/extensions.ts'
import type { Target } from '../protocol.ts'
import { remote } from './remote.ts'

const text = defineText({
  en: {
    title: 'Put this desk away',
    about:
      'Stops its terminals and REPL, saves them and the uncommitted files, and frees the disk space. Reopening the chat brings it back. No command runs again.',
    action: 'Put away',
    working: 'This chat or one of its side chats is working. Stop it first.',
    terminals: 'Terminals that will stop, keeping their history: {n}',
    kernels: 'REPLs that will stop, keeping their variables: {n}',
    commands: 'Running commands that will be stopped',
    saved: 'Files that will be saved',
    dropped: 'Ignored files that will be deleted',
    kept: '{branch} stays on disk, because these chats still use it',
    done: 'The desk is put away',
    doneKept: 'The desk is put away. A worktree that is still in use stays.',
  },
  zh: {
    title: '收起此工作台',
    about:
      '停止其终端和 REPL，保存它们的状态及未提交的文件，并释放磁盘空间。重新打开对话即可恢复，不会重新运行任何命令。',
    action: '收起',
    working: '此对话或其侧边对话正在运行，请先停止。',
    terminals: '将停止 {n} 个终端，历史记录会保留',
    kernels: '将停止 {n} 个 REPL，变量会保留',
    commands: '将被停止的命令',
    saved: '将保存的文件',
    dropped: '将被删除的已忽略文件',
    kept: '{branch} 会保留在磁盘上，因为以下对话仍在使用它',
    done: '工作台已收起',
    doneKept: '工作台已收起，仍在使用的工作树已保留。',
  },
})

function PutAwayDialog({ target, onClose }: { target: Target; onClose: () => void }): ReactNode {
  const t = useText(text)
  const summaries = useObservable(page.chats.summaries)
  const loaded = useLoad((signal) => remote.call('plan', target, signal))
  const plan = loaded.value
  async function run(): Promise<void> {
    const { kept } = await remote.call('putAway', target)
    // A terminal that comes into view starts again, so after a reload an open dock would bring the desk back.
    if (target.chat) dock.set(target.chat, false)
    toast(t(kept.length > 0 ? 'doneKept' : 'done'))
    onClose()
  }
  const words = { title: t('title'), description: t('about'), action: t('action') }
  return (
    <TaskDialog {...words} ready={plan?.working === false} run={run} onClose={onClose}>
      <Pending {...loaded} />
      {plan && (
        <>
          {plan.working && <p className="dd-text dd-error">{t('working')}</p>}
          {plan.kept.map(({ branch, chats }) => (
            <Paths
              key={branch}
              title={t('kept', { branch })}
              paths={chats.map((id) => summaries.get(id)?.title ?? id)}
            />
          ))}
          <Paths title={t('commands')} paths={plan.commands} />
          <Paths title={t('dropped')} paths={plan.dropped} />
          {(['terminals', 'kernels'] as const).map(
            (kind) =>
              plan[kind] > 0 && (
                <p key={kind} className="dd-text">
                  {t(kind, { n: plan[kind] })}
                </p>
              ),
          )}
          <Paths title={t('saved')} paths={plan.saved} />
        </>
      )}
    </TaskDialog>
  )
}

export function showPutAway({ worktree, chat }: Subject): Promise<void> {
  return showLayer((close) => <PutAwayDialog target={{ branch: worktree.branch, chat }} onClose={close} />)
}
