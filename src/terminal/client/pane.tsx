/** One terminal on screen, with its find bar and what there is to say about its state. */
import { useEffect, useLayoutEffect, useRef, type ReactNode } from 'react'
import { Button } from '../../platform/client/kit/controls.tsx'
import { Guarded, onDemand } from '../../platform/client/kit/guarded.tsx'
import { showError } from '../../platform/client/kit/layers.ts'
import { useObservable } from '../../platform/client/page.ts'
import { localize, useText } from '../../platform/client/text.ts'
import type { TabInfo } from '../protocol.ts'
import { describe } from './marks.ts'
import { showCommandMenu } from './menus.tsx'
import { remote, select, views, wantsFocus } from './state.ts'
import { nameOf, statusOf, text } from './text.ts'
import { View } from './view.ts'

const Find = onDemand(async () => (await import('./find.tsx')).Find)
/** Each holds up to 20 MB of scrollback, and the host can give it again. */
const MAX_HIDDEN_VIEWS = 8

export function viewOf(chat: string, id: string): View {
  const view = views.get(id) ?? new View(chat, id)
  views.set(id, view)
  return view
}

function retire(view: View): void {
  if (!views.delete(view.id)) return
  view.hide()
  views.set(view.id, view)
  const hidden = [...views.values()].filter((other) => !other.isShown && other.tab)
  for (const oldest of hidden.slice(0, -MAX_HIDDEN_VIEWS)) oldest.dispose()
}

function Notice({ view, tab }: { view: View; tab: TabInfo }): ReactNode {
  const t = useText(text)
  const { lost, failure } = useObservable(view.connection.trouble)
  const status = statusOf(tab)
  if (!lost && !status) return null
  const restart = (): void =>
    void remote.call('restart', { chat: view.chat, id: view.id }).then(() => view.terminal.focus(), showError)
  return (
    <div className="dd-term-notice">
      <output>{lost ? t('reconnecting') : failure ? localize(failure) : status}</output>
      {!lost && (
        <Button variant="outline" size="sm" onClick={restart}>
          {t('restart')}
        </Button>
      )}
    </div>
  )
}

/** The last command's failure, within reach however far its mark has scrolled. */
export function LastFailure({ view }: { view: View }): ReactNode {
  const t = useText(text)
  const command = useObservable(view.marks.failed)
  return (
    command && (
      <button
        type="button"
        className="dd-term-chip dd-error"
        title={describe(command)}
        aria-haspopup="menu"
        onClick={(event) => showCommandMenu(view, command, event.currentTarget)}
      >
        {t('lastFailed', { status: command.exitCode ?? '' })}
      </button>
    )
  )
}

/** `tab` is absent until the host has started the shell. */
export function Pane({ view, tab, active }: { view: View; tab: TabInfo | undefined; active: boolean }): ReactNode {
  const seat = useRef<HTMLDivElement>(null)
  const finding = useObservable(view.finding)
  const focus = useObservable(wantsFocus) && active
  useText(text)

  useLayoutEffect(() => {
    view.show(seat.current!)
    return () => retire(view)
  }, [view])
  useEffect(() => {
    if (tab) view.follow(tab)
  }, [view, tab])
  useEffect(() => {
    if (!focus) return
    view.terminal.focus()
    wantsFocus.set(false)
  }, [view, focus])

  return (
    <div className="dd-term-pane" role="tabpanel" aria-label={tab && nameOf(tab)}>
      <div
        ref={seat}
        className="dd-term-seat"
        role="presentation"
        onFocus={() => active || select(view.chat, view.id)}
      />
      {finding > 0 && (
        <Guarded>
          <Find view={view} request={finding} />
        </Guarded>
      )}
      {tab && <Notice view={view} tab={tab} />}
    </div>
  )
}
