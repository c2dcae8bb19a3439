/** The dock's content: which of a chat's tabs are on screen, and when the first one starts and the last one goes. */
import xtermCss from '@xterm/xterm/css/xterm.css'
import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import { Button } from '../../platform/client/kit/controls.tsx'
import { showError } from '../../platform/client/kit/layers.ts'
import { useObservable } from '../../platform/client/page.ts'
import { dock } from '../../platform/client/panels/layout.ts'
import { addStyles } from '../../platform/client/styles.ts'
import { localize, useText } from '../../platform/client/text.ts'
import { Failure } from '../../platform/failure.ts'
import type { TabInfo } from '../protocol.ts'
import { Bar } from './bar.tsx'
import { addTab, drafts, draftTab, dropDrafts } from './drafts.ts'
import { Pane, viewOf } from './pane.tsx'
import { selected, views, wantsFocus } from './state.ts'
import css from './terminal.css'
import { text } from './text.ts'

addStyles(xtermCss)
addStyles(css)

function Tabs({ chat, tabs }: { chat: string; tabs: readonly TabInfo[] }): ReactNode {
  const t = useText(text)
  const [failure, setFailure] = useState<Failure>()
  const find = (id: string | undefined): TabInfo | undefined => tabs.find((tab) => tab.id === id)
  const waiting = useObservable(drafts).filter((draft) => draft.chat === chat && !find(draft.id))
  const panes = [...tabs, ...waiting.map(({ id, beside }) => ({ id, group: find(beside)?.group ?? id }))]
  const chosen = useObservable(selected, (all) => all[chat])
  // Whoever opens the dock to type wants a shell, and not a task's output.
  const [wantsShell, setWantsShell] = useState(
    () => wantsFocus.get() && tabs.length > 0 && tabs.every(({ task }) => task),
  )
  const usual = panes.findLast(({ id }) => !find(id)?.task) ?? panes.at(-1)
  const active = wantsShell ? undefined : (panes.find(({ id }) => id === chosen) ?? usual)
  const before = useRef<readonly TabInfo[]>()

  useLayoutEffect(() => {
    const isListed = (id: string): boolean => tabs.some((tab) => tab.id === id)
    const earlier = before.current
    before.current = tabs
    dropDrafts(({ id }) => isListed(id))
    for (const view of views.values()) if (view.chat === chat && view.tab && !isListed(view.id)) view.dispose()
    if (tabs.length > 0 || drafts.get().some((draft) => draft.chat === chat)) {
      // The focus was in a pane or on a tab that has gone.
      const lost = earlier?.some(({ id }) => !isListed(id)) && document.activeElement === document.body
      if (lost) wantsFocus.set(true)
    } else if (!earlier) draftTab(chat)
    else if (earlier.length > 0) dock.set(chat, false)
  }, [chat, tabs])

  useLayoutEffect(() => {
    if (!wantsShell) return
    addTab(chat)
    // oxlint-disable-next-line react/set-state-in-effect
    setWantsShell(false)
  }, [chat, wantsShell])

  const starting = waiting.find(({ id }) => id === active?.id)
  useLayoutEffect(() => {
    if (!starting) return
    const view = viewOf(chat, starting.id)
    view.open(starting.beside).catch((error: unknown) => {
      if (before.current?.length) showError(error)
      else setFailure(Failure.from(error))
      dropDrafts((draft) => draft === starting)
      view.dispose()
    })
  }, [chat, starting])
  useEffect(() => () => wantsFocus.set(false), [])

  if (!active) {
    return (
      failure && (
        <div className="dd-empty" role="alert">
          {localize(failure.text)}
          <Button variant="outline" size="sm" onClick={() => addTab(chat)}>
            {t('retry')}
          </Button>
        </div>
      )
    )
  }
  return (
    <>
      <Bar chat={chat} tabs={tabs} view={viewOf(chat, active.id)} />
      <div className="dd-term-panes">
        {panes
          .filter(({ group }) => group === active.group)
          .map(({ id }) => (
            <Pane key={id} view={viewOf(chat, id)} tab={find(id)} active={id === active.id} />
          ))}
      </div>
    </>
  )
}

export function Panel({ chat, tabs, error }: { chat: string; tabs?: readonly TabInfo[]; error?: Failure }): ReactNode {
  if (error && !tabs) throw error
  return tabs && <Tabs chat={chat} tabs={tabs} />
}
