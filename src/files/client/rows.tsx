/** The rows of the list. Only those on screen are in the page. Arrow keys open the next or previous file. */
import { useVirtualizer } from '@tanstack/react-virtual'
import { useEffect, useId, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { LineCounts } from '../../platform/client/diff/line-counts.tsx'
import { defineText, useText } from '../../platform/client/text.ts'
import type { Row } from '../protocol.ts'
import { FileName } from './file-name.tsx'
import { useScroll } from './scroll.ts'

const text = defineText({
  en: {
    list: 'Changed files',
    added: 'Added',
    modified: 'Modified',
    deleted: 'Deleted',
    unchanged: 'Unchanged',
    agent: 'agent',
    subagent: 'subagent',
    'side-chat': 'side chat',
    seen: 'seen during turn',
    seenHelp: 'It changed on disk during a turn. A command or a script probably did it, but you may have.',
  },
  zh: {
    list: '已更改的文件',
    added: '新增',
    modified: '修改',
    deleted: '删除',
    unchanged: '未变',
    agent: '智能体',
    subagent: '子代理',
    'side-chat': '侧边对话',
    seen: '本轮期间发现',
    seenHelp: '它在某一轮期间于磁盘上发生了变化，多半来自命令或脚本，但也可能是你改的。',
  },
})
const ROW_HEIGHT = 30

interface RowsProps {
  rows: Row[]
  /** What the rows were filtered by. */
  filter: string
  scrollKey: string
  selected?: string
  onOpen: (row: Row) => void
}

export function Rows({ rows, filter, scrollKey, selected, onOpen }: RowsProps): ReactNode {
  const t = useText(text)
  const id = useId()
  const scroller = useRef<HTMLDivElement>(null)
  const scroll = useScroll(scrollKey)
  // oxlint-disable-next-line react/incompatible-library -- we do not use the React compiler
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    initialOffset: () => scroll.get(),
    overscan: 6,
  })
  const current = rows.findIndex(({ name }) => name === selected)

  // Filtering moves the open file's row. On mounting, the remembered scroll position holds.
  const lastFilter = useRef(filter)
  useEffect(() => {
    if (lastFilter.current !== filter) virtual.scrollToIndex(Math.max(current, 0))
    lastFilter.current = filter
  }, [virtual, filter, current])

  function open(index: number): void {
    onOpen(rows[index]!)
    // The list shrinks to make room for the file.
    requestAnimationFrame(() => requestAnimationFrame(() => virtual.scrollToIndex(index)))
  }

  function onKeyDown(event: KeyboardEvent): void {
    const to = { ArrowDown: current + 1, ArrowUp: current - 1, Home: 0, End: rows.length, Enter: current }[event.key]
    if (to === undefined) return
    event.preventDefault()
    open(Math.max(0, Math.min(to, rows.length - 1)))
  }

  return (
    <div
      ref={scroller}
      className="dd-files-rows"
      role="listbox"
      aria-label={t('list')}
      aria-activedescendant={current < 0 ? undefined : `${id}${current}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={(event) => scroll.set(event.currentTarget.scrollTop)}
    >
      <div style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const { name, status, lines, by } = rows[index]!
          return (
            // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- the list has the focus and the keys
            <div
              key={name}
              id={`${id}${index}`}
              className="dd-files-row"
              role="option"
              aria-selected={index === current}
              aria-posinset={index + 1}
              aria-setsize={rows.length}
              data-status={status}
              style={{ top: start }}
              onClick={() => open(index)}
            >
              <span className="dd-files-status">{t(status)}</span>
              <FileName name={name} />
              <span className="dd-files-by" title={by.includes('seen') ? t('seenHelp') : undefined}>
                {by.map((author) => t(author)).join(', ')}
              </span>
              <span className="dd-files-lines">{lines && <LineCounts added={lines[0]} removed={lines[1]} />}</span>
            </div>
          )
        })}
      </div>
    </div>
  )
}
