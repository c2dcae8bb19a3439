/** The changed files, with the filters above them and the last revert below. */
import { History } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import { Button, IconButton } from '../../platform/client/kit/controls.tsx'
import { Filter } from '../../platform/client/kit/filter.tsx'
import { defineText, useLocalize, useText } from '../../platform/client/text.ts'
import type { FileList, Turn } from '../protocol.ts'
import { pathOf } from './paths.ts'
import { askToRevert } from './revert.tsx'
import { Rows } from './rows.tsx'
import { updateView } from './state.ts'

const text = defineText({
  en: {
    scope: 'Changes to show',
    chat: 'Whole chat',
    agent: 'Turn {number}',
    subagent: 'Subagent',
    'side-chat': 'Side chat',
    unnumbered: 'Turn',
    revertChat: 'Revert this chat’s changes',
    revertTurn: 'Revert this turn',
    empty: 'Files that this chat changes will be listed here.',
    noMatch: 'No changed file matches.',
    tools: 'Outside a git project, a file is listed once a write or edit tool has changed it.',
    reverted: 'Reverted {count} files.',
    revertedOne: 'Reverted 1 file.',
    undo: 'Undo',
  },
  zh: {
    scope: '要显示的更改',
    chat: '整个对话',
    agent: '第 {number} 轮',
    subagent: '子代理',
    'side-chat': '侧边对话',
    unnumbered: '一轮',
    revertChat: '还原此对话的更改',
    revertTurn: '还原这一轮',
    empty: '此对话更改的文件会列在这里。',
    noMatch: '没有匹配的已更改文件。',
    tools: '在 git 项目之外，只列出写入或编辑工具更改过的文件。',
    reverted: '已还原 {count} 个文件。',
    revertedOne: '已还原 1 个文件。',
    undo: '撤销',
  },
})

export function List({
  chat,
  list,
  turn,
  selected,
}: {
  chat: string
  list: FileList
  turn?: number
  selected?: string
}): ReactNode {
  const t = useText(text)
  const localize = useLocalize()
  const [filter, setFilter] = useState('')
  const rows = useMemo(() => {
    const fold = (name: string): string => name.normalize().toLowerCase()
    const words = fold(filter).split(/\s+/).filter(Boolean)
    return words.length === 0
      ? list.rows
      : list.rows.filter(({ name }) => words.every((word) => fold(name).includes(word)))
  }, [list.rows, filter])
  const { lastRevert, problem } = list
  const label = ({ by, number, at }: Turn): string => {
    const time = new Date(at).toLocaleTimeString(localize({ en: 'en', zh: 'zh' }), { timeStyle: 'short' })
    return `${t(by === 'agent' && number === 0 ? 'unnumbered' : by, { number })} · ${time}`
  }

  return (
    <div className="dd-files-list" data-compact={selected !== undefined}>
      <div className="dd-bar">
        <Filter value={filter} onChange={setFilter} />
        <select
          className="dd-select"
          aria-label={t('scope')}
          value={turn ?? ''}
          onChange={({ target }) => updateView(chat, { turn: target.value ? Number(target.value) : undefined })}
        >
          <option value="">{t('chat')}</option>
          {list.turns.toReversed().map((each) => (
            <option key={each.id} value={each.id}>
              {label(each)}
            </option>
          ))}
        </select>
        <IconButton
          label={t(turn === undefined ? 'revertChat' : 'revertTurn')}
          disabled={list.rows.length === 0}
          onClick={() => askToRevert({ chat, turn })}
        >
          <History />
        </IconButton>
      </div>
      {problem && (
        <div className="dd-files-notice dd-error" role="alert">
          {localize(problem)}
        </div>
      )}
      {rows.length > 0 ? (
        <Rows
          rows={rows}
          filter={filter}
          scrollKey={`list ${chat} ${turn}`}
          selected={selected}
          onOpen={({ name }) => updateView(chat, { path: pathOf(list.folder, name), place: undefined })}
        />
      ) : (
        <div className="dd-empty">{t(list.rows.length > 0 ? 'noMatch' : 'empty')}</div>
      )}
      {list.coverage === 'tools' && selected === undefined && <div className="dd-files-notice">{t('tools')}</div>}
      {lastRevert && (
        <div className="dd-files-notice" role="status">
          <span className="dd-grow">
            {t(lastRevert.files === 1 ? 'revertedOne' : 'reverted', { count: lastRevert.files })}
          </span>
          <Button variant="ghost" size="sm" onClick={() => askToRevert({ chat, undo: lastRevert.id })}>
            {t('undo')}
          </Button>
        </div>
      )}
    </div>
  )
}
