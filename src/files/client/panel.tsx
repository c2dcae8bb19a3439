/** The Files tab: the list, and the open file under it. A hidden tab follows nothing. */
import { useEffect, useRef, useState, type ReactNode } from 'react'
import { Pending } from '../../platform/client/kit/load.tsx'
import type { Tab } from '../../platform/client/panels/layout.ts'
import { addStyles } from '../../platform/client/styles.ts'
import css from './files.css'
import { List } from './list.tsx'
import { nameOf } from './paths.ts'
import { remote, updateView, useView } from './state.ts'
import { Viewer } from './viewer.tsx'

addStyles(css)

function Content({ chat }: { chat: string }): ReactNode {
  const view = useView(chat)
  const { path, turn } = view
  const { value, error } = remote.useFeed('list', turn === undefined ? chat : `${chat}#${turn}`)
  // The last list stays while another turn's loads, so the focus and the open file do too.
  const [list, setList] = useState(value)
  if (value && value !== list) setList(value)
  const root = useRef<HTMLDivElement>(null)
  const loaded = list !== undefined
  // Most files are code, so its view loads while the user reads the list.
  useEffect(() => void (loaded && import('./views/code.tsx').catch(() => {})), [loaded])

  if (!list) return <Pending error={error} />
  const name = path && nameOf(list.folder, path)
  const close = (): void => {
    root.current?.querySelector<HTMLElement>('[role="listbox"]')?.focus()
    updateView(chat, { path: undefined })
  }
  return (
    <div ref={root} className="dd-files">
      <List chat={chat} list={list} turn={turn} selected={name} />
      {path && (
        <Viewer
          chat={chat}
          view={{ ...view, path }}
          folder={list.folder}
          row={list.rows.find((row) => row.name === name)}
          onClose={close}
        />
      )}
    </div>
  )
}

export function Panel({ chat, visible }: { chat: string; tab: Tab; visible: boolean }): ReactNode {
  return visible && <Content key={chat} chat={chat} />
}
