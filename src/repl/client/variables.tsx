/** The Variables tab: what a chat's kernel holds, and whether each value would survive a restart. */
import { Check, CircleStop, RotateCcw, TriangleAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { formatSize } from '../../platform/client/format-size.ts'
import { Button, IconButton, Spinner } from '../../platform/client/kit/controls.tsx'
import { confirm } from '../../platform/client/kit/dialog.tsx'
import { Filter } from '../../platform/client/kit/filter.tsx'
import { showError } from '../../platform/client/kit/layers.ts'
import { Pending } from '../../platform/client/kit/load.tsx'
import { page } from '../../platform/client/page.ts'
import { addStyles } from '../../platform/client/styles.ts'
import { defineText, localize, useText } from '../../platform/client/text.ts'
import type { Variable } from '../protocol.ts'
import { remote } from './remote.ts'
import css from './variables.css'

addStyles(css)

/** More rows than this make the column slow, and nobody reads them: the filter finds the rest. */
const MAX_ROWS = 300

const text = defineText({
  en: {
    list: 'Variables',
    running: 'Running a cell',
    idle: 'Idle',
    asleep: 'Asleep',
    empty: 'Not started',
    interrupt: 'Interrupt',
    reset: 'Reset',
    resetTitle: 'Reset the REPL?',
    resetAbout: 'All variables of this chat are removed, and its timers and child processes end. The agent is told.',
    none: 'No variables yet. What the agent declares in run_code shows here.',
    noMatch: 'No variable has that name.',
    more: '{count} more. Use the filter to find them.',
    saved: 'The variables were saved on {time} ({size}). They come back with the next message.',
    wake: 'Load variables',
    imported: 'import',
    survives: 'Survives a restart',
    lost: 'Lost on a restart',
    lostBecause: 'Lost on a restart: {reason}',
  },
  zh: {
    list: '变量',
    running: '正在运行单元',
    idle: '空闲',
    asleep: '已休眠',
    empty: '尚未启动',
    interrupt: '中断',
    reset: '重置',
    resetTitle: '重置 REPL？',
    resetAbout: '此对话的全部变量将被删除，定时器和子进程也会结束。智能体会收到通知。',
    none: '还没有变量。智能体在 run_code 中声明的变量会显示在这里。',
    noMatch: '没有这个名称的变量。',
    more: '另有 {count} 个，请使用筛选查找。',
    saved: '变量已于 {time} 保存（{size}），会随下一条消息恢复。',
    wake: '加载变量',
    imported: '导入',
    survives: '重启后保留',
    lost: '重启后丢失',
    lostBecause: '重启后丢失：{reason}',
  },
})

/** The kernel gives its reasons in English, for the model. The first pattern that matches translates one. */
const REASONS_IN_CHINESE: [RegExp, string][] = [
  [/^holds a closure over local variables \(cell (\d+), line (\d+)\)/, '包含引用局部变量的闭包（单元 $1，第 $2 行）'],
  [/^holds a function that no cell defined/, '包含不是由单元定义的函数'],
  [/^holds an? (\S+)$/, '包含 $1'],
  [/^(does not fit|is too large).*/, '超出快照或堆内存上限'],
  [/.*/s, '无法保存'],
]

function localizeReason(reason: string): string {
  const [pattern, zh] = REASONS_IN_CHINESE.find(([each]) => each.test(reason))!
  return localize({ en: reason, zh: reason.replace(pattern, zh) })
}

function Item({ variable }: { variable: Variable }): ReactNode {
  const t = useText(text)
  const { name, type, preview, imported, survives, reason } = variable
  return (
    <li>
      <div className="dd-variable-head">
        <span className="dd-mono dd-variable-name">{name}</span>
        <span className="dd-grow dd-variable-type">{imported ? t('imported') : type}</span>
        {survives && (
          <span title={t('survives')} className="dd-variable-kept">
            <Check role="img" aria-label={t('survives')} />
          </span>
        )}
      </div>
      <div className="dd-mono dd-variable-preview">{preview}</div>
      {survives === false && (
        <div className="dd-variable-lost">
          <TriangleAlert />
          {reason ? t('lostBecause', { reason: localizeReason(reason) }) : t('lost')}
        </div>
      )}
    </li>
  )
}

function List({ variables }: { variables: Variable[] }): ReactNode {
  const t = useText(text)
  const [filter, setFilter] = useState('')
  const found = variables.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()))
  return (
    <>
      <div className="dd-bar">
        <Filter value={filter} onChange={setFilter} />
      </div>
      {found.length === 0 && <div className="dd-empty">{t('noMatch')}</div>}
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it */}
      <ul className="dd-variables" aria-label={t('list')} tabIndex={0}>
        {found.slice(0, MAX_ROWS).map((variable) => (
          <Item key={variable.name} variable={variable} />
        ))}
        {found.length > MAX_ROWS && <li className="dd-muted">{t('more', { count: found.length - MAX_ROWS })}</li>}
      </ul>
    </>
  )
}

function Asleep({ chat, savedAt, bytes }: { chat: string; savedAt: number; bytes: number }): ReactNode {
  const t = useText(text)
  const [waking, setWaking] = useState(false)
  const time = new Date(savedAt).toLocaleString(page.look.language.get(), { dateStyle: 'medium', timeStyle: 'short' })
  function wake(): void {
    setWaking(true)
    remote
      .call('wake', { chat })
      .finally(() => setWaking(false))
      .catch(showError)
  }
  return (
    <div className="dd-empty">
      {t('saved', { time, size: formatSize(bytes) })}
      {waking ? (
        <Spinner />
      ) : (
        <Button variant="outline" size="sm" onClick={wake}>
          {t('wake')}
        </Button>
      )}
    </div>
  )
}

function Panel({ chat }: { chat: string }): ReactNode {
  const t = useText(text)
  const { value: view, error } = remote.useFeed('view', chat)
  if (!view) return <Pending error={error} />
  async function reset(): Promise<void> {
    const question = { title: t('resetTitle'), description: t('resetAbout'), action: t('reset') }
    if (await confirm(question)) await remote.call('reset', { chat })
  }
  return (
    <>
      <div className="dd-bar">
        <output className="dd-grow dd-variables-state" data-state={view.state}>
          {t(view.state)}
        </output>
        <IconButton
          label={t('interrupt')}
          disabled={!('variables' in view)}
          onClick={() => void remote.call('interrupt', { chat }).catch(showError)}
        >
          <CircleStop />
        </IconButton>
        <IconButton label={t('reset')} disabled={view.state === 'empty'} onClick={() => void reset().catch(showError)}>
          <RotateCcw />
        </IconButton>
      </div>
      {view.state === 'asleep' ? (
        <Asleep chat={chat} savedAt={view.savedAt} bytes={view.bytes} />
      ) : view.state === 'empty' || view.variables.length === 0 ? (
        <div className="dd-empty">{t('none')}</div>
      ) : (
        <List variables={view.variables} />
      )}
    </>
  )
}

/** Listing costs the kernel time after each cell, so a hidden tab does not ask. */
export function Variables({ chat, visible }: { chat: string; visible: boolean }): ReactNode {
  return visible && <Panel chat={chat} />
}
