/** The dock's top row: the tabs, and the actions on the selected one. */
import { ChevronDown, Columns2, Ellipsis, Plus, Search, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../../platform/client/kit/controls.tsx'
import { Guarded } from '../../platform/client/kit/guarded.tsx'
import { showError } from '../../platform/client/kit/layers.ts'
import { TabStrip, type TabItem } from '../../platform/client/kit/tab-strip.tsx'
import { useObservable } from '../../platform/client/page.ts'
import { dock } from '../../platform/client/panels/layout.ts'
import { useText } from '../../platform/client/text.ts'
import { MAX_PANES, MAX_TABS_A_CHAT } from '../limits.ts'
import type { TabInfo } from '../protocol.ts'
import { closeTabs, renameTab } from './dialogs.tsx'
import { addTab, focusTab } from './drafts.ts'
import { showTabMenu } from './menus.tsx'
import { LastFailure } from './pane.tsx'
import { select, tabBadges } from './state.ts'
import { nameOf, statusOf, t, text } from './text.ts'
import type { TabTarget } from './types.ts'
import type { View } from './view.ts'

function Title({ chat, tab, split }: TabTarget & { split: boolean }): ReactNode {
  return (
    <span className="dd-term-title" data-ended={tab.status.kind === 'exited'}>
      {split && <Columns2 />}
      <span>{nameOf(tab)}</span>
      {useObservable(tabBadges).map((Badge, index) => (
        <Guarded key={index}>
          <Badge chat={chat} tab={tab} />
        </Guarded>
      ))}
    </span>
  )
}

function itemOf(target: TabTarget, split: boolean): TabItem {
  const { chat, tab } = target
  return {
    key: tab.id,
    title: <Title {...target} split={split} />,
    props: {
      title: [tab.cwd, statusOf(tab)].filter(Boolean).join('\n'),
      onPointerUp: ({ button, target: part }) => {
        if (button === 0 && !(part as Element).closest('.dd-tab-close')) focusTab(chat, tab.id)
      },
      onDoubleClick: () => void renameTab(target).catch(showError),
      onContextMenu(event) {
        event.preventDefault()
        showTabMenu(target, event.currentTarget)
      },
      onKeyDown({ key }) {
        if (key === 'F2') renameTab(target).catch(showError)
        // After the strip has given the focus to the tab.
        if (key === 'Enter') setTimeout(() => focusTab(chat, tab.id))
      },
    },
  }
}

export function Bar({ chat, tabs, view }: { chat: string; tabs: readonly TabInfo[]; view: View }): ReactNode {
  useText(text)
  const tab = tabs.find(({ id }) => id === view.id)
  const panesOf = (one: TabInfo): number => tabs.filter(({ group }) => group === one.group).length
  const close = (ids: string[]): void => void closeTabs(chat, ids).catch(showError)
  const full = tabs.length >= MAX_TABS_A_CHAT
  return (
    <div className="dd-bar dd-term-bar">
      <TabStrip
        label={t('tabs')}
        tabs={tabs.map((each) => itemOf({ chat, tab: each }, panesOf(each) > 1))}
        active={view.id}
        onSelect={(id) => select(chat, id)}
        onClose={(id) => close([id])}
      />
      <IconButton label={t('add')} disabled={full} onClick={() => addTab(chat)}>
        <Plus />
      </IconButton>
      <span className="dd-grow" />
      <LastFailure view={view} />
      {tab?.outside && (
        <span className="dd-term-chip dd-term-outside" title={tab.cwd}>
          {t('outside')}
        </span>
      )}
      {tab?.restored && (
        <span className="dd-term-chip dd-term-aside" title={t('restoredAbout')}>
          {t('restored')}
        </span>
      )}
      {tab && !tab.task && (
        <span className="dd-term-chip dd-term-aside" title={tab.cwd}>
          {tab.shell}
        </span>
      )}
      <IconButton label={t('find')} onClick={() => view.finding.set(view.finding.get() + 1)}>
        <Search />
      </IconButton>
      <IconButton
        label={t('split')}
        disabled={!tab || full || panesOf(tab) >= MAX_PANES}
        onClick={() => addTab(chat, view.id)}
      >
        <Columns2 />
      </IconButton>
      <IconButton
        label={t('more')}
        aria-haspopup="menu"
        disabled={!tab}
        onClick={(event) => tab && showTabMenu({ chat, tab }, event.currentTarget)}
      >
        <Ellipsis />
      </IconButton>
      <IconButton label={t('closeAll')} onClick={() => close(tabs.map(({ id }) => id))}>
        <Trash2 />
      </IconButton>
      <IconButton label={t('hide')} aria-keyshortcuts="Control+`" onClick={() => dock.set(chat, false)}>
        <ChevronDown />
      </IconButton>
    </div>
  )
}
