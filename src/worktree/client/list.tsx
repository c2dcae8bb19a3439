/** Every worktree, with its chat, status and disk use. */
import { Ellipsis } from 'lucide-react'
import type { ReactNode } from 'react'
import { formatSize } from '../../platform/client/format-size.ts'
import { Button, IconButton } from '../../platform/client/kit/controls.tsx'
import { Dialog } from '../../platform/client/kit/dialog.tsx'
import { showLayer } from '../../platform/client/kit/layers.ts'
import { Pending } from '../../platform/client/kit/load.tsx'
import { showMenu } from '../../platform/client/kit/menu.tsx'
import { page, useChat } from '../../platform/client/page.ts'
import { addStyles } from '../../platform/client/styles.ts'
import { defineText, useText } from '../../platform/client/text.ts'
import type { Row } from '../protocol.ts'
import { ExtraRows } from './extra-rows.tsx'
import css from './list.css'
import { menuOf } from './menu.tsx'
import { remote } from './remote.ts'
import { TidyDialog } from './removal-dialogs.tsx'
import { statusOf } from './words.ts'

addStyles(css)

const text = defineText({
  en: {
    title: 'Worktrees',
    total: '{n} on disk, {size} in all',
    none: 'No chat has a worktree yet.',
    branch: 'Branch',
    chat: 'Chat',
    status: 'Status',
    size: 'Size',
    busy: 'in use',
    untitled: 'Open chat',
    actions: 'Actions for {branch}',
    tidy: 'Tidy…',
  },
  zh: {
    title: '工作树',
    total: '磁盘上有 {n} 个，共 {size}',
    none: '还没有对话拥有工作树。',
    branch: '分支',
    chat: '对话',
    status: '状态',
    size: '大小',
    busy: '使用中',
    untitled: '打开对话',
    actions: '{branch} 的操作',
    tidy: '整理…',
  },
})

function Line({ row, onClose }: { row: Row; onClose: () => void }): ReactNode {
  const t = useText(text)
  const chat = useChat(row.sessionId ?? undefined)
  const subject = { worktree: row, chat: row.sessionId ?? undefined }
  const open = (id: string): void => {
    page.chats.open(id)
    onClose()
  }
  return (
    <tr>
      <td>
        <span className="dd-mono">{row.branch}</span>
        <small className="dd-muted" title={row.root}>
          {row.root.split(/[\\/]/).at(-1)}
        </small>
        <ExtraRows place="list" {...subject} />
      </td>
      <td>
        {chat && (
          <button type="button" className="dd-wt-link dd-wt-action" onClick={() => open(chat.id)}>
            {chat.title ?? t('untitled')}
          </button>
        )}
      </td>
      <td>{[statusOf(row) || '…', row.busy && t('busy')].filter(Boolean).join(' · ')}</td>
      <td>{row.state === 'ready' && (row.bytes === undefined ? '…' : formatSize(row.bytes))}</td>
      <td>
        <IconButton
          label={t('actions', { branch: row.branch })}
          aria-haspopup="menu"
          onClick={({ currentTarget }) => showMenu(currentTarget, menuOf(subject))}
        >
          <Ellipsis />
        </IconButton>
      </td>
    </tr>
  )
}

function List({ onClose }: { onClose: () => void }): ReactNode {
  const t = useText(text)
  const { value, error } = remote.useFeed('list')
  const onDisk = value?.filter((row) => row.state === 'ready') ?? []
  const bytes = onDisk.reduce((sum, row) => sum + (row.bytes ?? NaN), 0)
  const size = Number.isNaN(bytes) ? '…' : formatSize(bytes)
  const footer = (
    <Button variant="outline" onClick={() => void showLayer((close) => <TidyDialog onClose={close} />)}>
      {t('tidy')}
    </Button>
  )
  return (
    <Dialog
      wide
      title={t('title')}
      description={t('total', { n: onDisk.length, size })}
      footer={footer}
      onClose={onClose}
    >
      <Pending value={value} error={error} />
      {value?.length === 0 && <div className="dd-empty">{t('none')}</div>}
      {value?.length ? (
        <table className="dd-wt-list">
          <thead>
            <tr>
              {(['branch', 'chat', 'status', 'size'] as const).map((column) => (
                <th key={column}>{t(column)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {value.map((row) => (
              <Line key={row.branch} row={row} onClose={onClose} />
            ))}
          </tbody>
        </table>
      ) : null}
    </Dialog>
  )
}

export function showList(): Promise<void> {
  return showLayer((close) => <List onClose={close} />)
}
