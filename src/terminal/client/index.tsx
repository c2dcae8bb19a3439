/** The terminal in the browser: its button and shortcut. The rest loads when a dock first opens. */
import { SquareTerminal } from 'lucide-react'
import type { ReactNode } from 'react'
import { defineFeature } from '../../platform/client/feature.ts'
import { HeaderButton } from '../../platform/client/kit/controls.tsx'
import { Guarded, onDemand } from '../../platform/client/kit/guarded.tsx'
import { page } from '../../platform/client/page.ts'
import { dock, layoutOf, useLayout } from '../../platform/client/panels/layout.ts'
import { localize, useLocalize } from '../../platform/client/text.ts'
import * as state from './state.ts'
import type { TerminalUi } from './types.ts'

const load = (): Promise<typeof import('./panel.tsx')> => import('./panel.tsx')
const Panel = onDemand(async () => (await load()).Panel)
const TITLE = { en: 'Terminal', zh: '终端' }
const PREPARED_MS = 2000
let focusedBefore: Element | null = null

/** Asks for the code and the tabs now, where each would wait for the part that uses it. The panel reports a failure. */
function prepare(chat: string): void {
  load().catch(() => {})
  setTimeout(
    state.remote.feed('tabs', chat).listen(() => {}),
    PREPARED_MS,
  )
}

const show: TerminalUi['show'] = (chat, { tab, focus = false } = {}) => {
  prepare(chat)
  if (tab) state.select(chat, tab)
  state.wantsFocus.set(focus)
  dock.set(chat, true)
}

function toggle(chat: string): void {
  if (!layoutOf(chat).dock) {
    focusedBefore = document.activeElement
    return show(chat, { focus: true })
  }
  if (document.activeElement?.closest('.dd-dock') && focusedBefore instanceof HTMLElement) focusedBefore.focus()
  dock.set(chat, false)
}

function toggleCurrent(): void {
  const chat = page.chats.current.get()
  if (chat) toggle(chat)
}

function Button({ chat }: { chat: string }): ReactNode {
  const label = useLocalize()(TITLE)
  const pressed = Boolean(useLayout(chat).dock)
  return (
    <HeaderButton
      label={label}
      icon={<SquareTerminal />}
      pressed={pressed}
      onPointerEnter={() => prepare(chat)}
      onClick={() => toggle(chat)}
    />
  )
}

/** Follows the tabs while the panel's code is still on its way. */
function Body({ chat }: { chat: string }): ReactNode {
  const { value, error } = state.remote.useFeed('tabs', chat)
  return (
    <Guarded panel>
      <Panel chat={chat} tabs={value} error={error} />
    </Guarded>
  )
}

export const terminal = defineFeature({
  id: 'terminal',
  ports: ['shortcuts'],
  start({ scope, panels, ports }): TerminalUi {
    scope.defer(() => state.views.forEach((view) => view.dispose()))
    panels.headerButton({ id: 'terminal', order: 10, Component: Button })
    panels.dock(Body)
    ports.shortcuts.add({
      id: 'terminal',
      label: () => localize(TITLE),
      code: 'Backquote',
      control: true,
      run: toggleCurrent,
    })
    return {
      show,
      addCommandAction: (owner, action) => state.commandActions.add(owner, action),
      addSelectionAction: (owner, action) => state.selectionActions.add(owner, action),
      addTabAction: (owner, action) => state.tabActions.add(owner, action),
      addTabBadge: (owner, Badge) => state.tabBadges.add(owner, Badge),
      addLinkProvider: (owner, provider) => state.linkProviders.add(owner, provider),
    }
  },
})
