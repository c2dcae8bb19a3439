/** Asks which files to put back. Only those that hold nothing but this chat's own writes start ticked. */
import { useState, type ReactNode } from 'react'
import { showLayer, toast } from '../../platform/client/kit/layers.ts'
import { Pending, useLoad } from '../../platform/client/kit/load.tsx'
import { TaskDialog } from '../../platform/client/kit/task-dialog.tsx'
import { defineText, localize, translator, useText } from '../../platform/client/text.ts'
import type { RevertItem, RevertTarget } from '../protocol.ts'
import { remote } from './state.ts'

const text = defineText({
  en: {
    title: 'Revert changes',
    undoTitle: 'Undo the revert',
    chat: 'Ticked files go back to how they were before this chat. You can undo this, and the agent will be told.',
    turn: 'Ticked files go back to how they were before this turn. You can undo this, and the agent will be told.',
    undo: 'Ticked files go back to how they were before the revert. The agent will be told.',
    own: 'Changed by this chat',
    undone: 'Not changed since the revert',
    seen: 'Only seen during a turn: you may have made these changes',
    since: 'Changed since: the other changes will be overwritten too',
    blocked: 'Cannot be reverted',
    restore: 'restore',
    delete: 'delete',
    recreate: 'bring back',
    more: 'and {count} more',
    nothing: 'There is nothing to revert.',
    go: 'Revert ({count})',
    goUndo: 'Undo ({count})',
    failed: '{count} left as they were:',
  },
  zh: {
    title: '还原更改',
    undoTitle: '撤销还原',
    chat: '勾选的文件将回到此对话之前的状态。此操作可以撤销，智能体也会收到通知。',
    turn: '勾选的文件将回到这一轮之前的状态。此操作可以撤销，智能体也会收到通知。',
    undo: '勾选的文件将回到还原之前的状态。智能体会收到通知。',
    own: '由此对话更改',
    undone: '还原之后未再更改',
    seen: '仅在某一轮期间发现：这些更改可能是你做的',
    since: '此后又有更改：其他更改也会被覆盖',
    blocked: '无法还原',
    restore: '恢复',
    delete: '删除',
    recreate: '找回',
    more: '另有 {count} 个',
    nothing: '没有可还原的内容。',
    go: '还原（{count}）',
    goUndo: '撤销（{count}）',
    failed: '{count} 个文件保持原样：',
  },
})
const GROUPS = ['own', 'seen', 'since', 'blocked'] as const
const MAX_SHOWN = 300
const MAX_FAILURES_SHOWN = 5

function groupOf({ blocked, changedSince, seen }: RevertItem): (typeof GROUPS)[number] {
  return blocked ? 'blocked' : changedSince ? 'since' : seen ? 'seen' : 'own'
}

async function apply(target: RevertTarget, items: RevertItem[]): Promise<void> {
  const { failed } = await remote.call('revert', {
    ...target,
    files: items.map(({ name, stamp }) => ({ name, stamp })),
  })
  const causes = failed.slice(0, MAX_FAILURES_SHOWN).map((each) => `${each.name}: ${localize(each.text)}`)
  if (failed.length > 0) toast([translator(text)('failed', { count: failed.length }), ...causes].join('\n'), true)
}

function RevertDialog({ target, close }: { target: RevertTarget; close: () => void }): ReactNode {
  const t = useText(text)
  const plan = useLoad((signal) => remote.call('planRevert', target, signal))
  const items = plan.value
  const [chosen, setChosen] = useState<ReadonlySet<RevertItem>>()
  const ticked = chosen ?? new Set(items?.filter((item) => groupOf(item) === 'own'))
  const undo = target.undo !== undefined

  const box = (members: RevertItem[]): ReactNode => (
    <input
      type="checkbox"
      disabled={members[0]!.blocked !== undefined}
      checked={members.every((item) => ticked.has(item))}
      onChange={({ target: { checked } }) => {
        const next = new Set(ticked)
        for (const item of members) next[checked ? 'add' : 'delete'](item)
        setChosen(next)
      }}
    />
  )

  return (
    <TaskDialog
      title={t(undo ? 'undoTitle' : 'title')}
      description={t(undo ? 'undo' : target.turn === undefined ? 'chat' : 'turn')}
      action={t(undo ? 'goUndo' : 'go', { count: ticked.size })}
      ready={ticked.size > 0}
      run={() => apply(target, [...ticked]).then(close)}
      onClose={close}
    >
      <Pending {...plan} />
      {items?.length === 0 && t('nothing')}
      {GROUPS.map((group) => {
        const members = items?.filter((item) => groupOf(item) === group) ?? []
        return (
          members.length > 0 && (
            <fieldset key={group} className="dd-revert" data-group={group}>
              <legend>
                <label>
                  {box(members)}
                  {t(undo && group === 'own' ? 'undone' : group)}
                </label>
              </legend>
              {members.slice(0, MAX_SHOWN).map((item) => (
                <label key={item.name}>
                  {box([item])}
                  <span className="dd-grow">{item.name}</span>
                  <span className="dd-muted">{item.blocked ? localize(item.blocked) : t(item.effect)}</span>
                </label>
              ))}
              {members.length > MAX_SHOWN && (
                <div className="dd-muted">{t('more', { count: members.length - MAX_SHOWN })}</div>
              )}
            </fieldset>
          )
        )
      })}
    </TaskDialog>
  )
}

export function askToRevert(target: RevertTarget): void {
  void showLayer((close) => <RevertDialog target={target} close={() => close()} />)
}
