/**
 * Shows the right column's tabs in DSH's own sidebar. Our layout says which tabs there are and asks for one to be shown;
 * the sidebar says which are in fact visible, and the layout follows it.
 */
import { useEffect, type ComponentType, type ReactNode } from 'react'
import type { SidebarPort } from '../../../dsh/ports/client/sidebar.ts'
import { Guarded } from '../kit/guarded.tsx'
import { showError } from '../kit/layers.ts'
import { page, useObservable } from '../page.ts'
import { Entries } from './entries.tsx'
import './frames.ts'
import { column, isShown, layoutOf, tabId, useLayout, type Tab } from './layout.ts'
import { columnActions, tabKinds, type TabKind } from './registry.ts'

const keyOf = (chat: string, id: string): string => `${chat} ${id}`
const isOnScreen = (chat: string): boolean => page.chats.current.get() === chat
const visibleTabs = new Set<string>()
/** Closed in the sidebar, and waiting for their kind to agree. */
const closingTabs = new Set<string>()

function entryOf(chat: string, id: string): { tab: Tab; kind: TabKind } | undefined {
  const tab = layoutOf(chat).tabs.find((other) => tabId(other) === id)
  const kind = tabKinds.get().find((other) => other.kind === tab?.kind)
  return tab && kind && { tab, kind }
}

function useEntry(chat: string, id: string): ReturnType<typeof entryOf> {
  useLayout(chat)
  useObservable(tabKinds)
  return entryOf(chat, id)
}

function Title({ chat, id }: { chat: string; id: string }): ReactNode {
  const entry = useEntry(chat, id)
  return <Guarded>{entry && <entry.kind.Title chat={chat} tab={entry.tab} />}</Guarded>
}

function Body({ chat, id, visible }: { chat: string; id: string; visible: boolean }): ReactNode {
  const entry = useEntry(chat, id)
  const tab = entry?.tab
  useEffect(() => {
    if (!visible || !tab) return
    visibleTabs.add(keyOf(chat, id))
    column.show(chat, tab)
    return () => {
      visibleTabs.delete(keyOf(chat, id))
      // A chat that leaves the screen keeps its column for when it returns.
      if (!isOnScreen(chat) || !isShown(layoutOf(chat), tab)) return
      const beside = layoutOf(chat).tabs.find((other) => visibleTabs.has(keyOf(chat, tabId(other))))
      if (beside) column.show(chat, beside)
      else column.hide(chat)
    }
  }, [chat, id, tab, visible])
  return (
    entry && (
      <div className="dd-tab-body dd-hosted">
        <div className="dd-bar">
          <Entries of={columnActions} chat={chat} />
        </div>
        <Guarded panel>
          <entry.kind.Body chat={chat} tab={entry.tab} visible={visible} />
        </Guarded>
      </div>
    )
  )
}

/** The sidebar cannot wait for an answer, so a tab whose kind refuses to close comes back. */
async function closed(chat: string, id: string): Promise<void> {
  const entry = entryOf(chat, id)
  if (!entry) return
  closingTabs.add(keyOf(chat, id))
  const agreed = await (async () => (await entry.kind.onClose?.(chat, entry.tab)) !== false)().catch(showError)
  closingTabs.delete(keyOf(chat, id))
  if (agreed === true) column.remove(chat, entry.tab)
  else column.show(chat, entry.tab)
}

export async function hostColumn(port: SidebarPort): Promise<ComponentType<{ chat: string }>> {
  const sidebar = await port.load({ Title, Body, closed: (chat, id) => void closed(chat, id) })

  function align(chat: string): void {
    if (!isOnScreen(chat)) return
    const layout = layoutOf(chat)
    const ids = layout.tabs.map(tabId).filter((id) => entryOf(chat, id) && !closingTabs.has(keyOf(chat, id)))
    const open = sidebar.ids()
    for (const id of open) if (!ids.includes(id)) sidebar.close(id)
    const isVisible = (id: string): boolean => visibleTabs.has(keyOf(chat, id))
    const wanted = tabId(layout.active)
    if (!layout.column) return ids.some(isVisible) ? sidebar.collapse() : undefined
    if (!ids.includes(wanted)) return
    // Adding a tab shows it, so those that were added quietly join when one of ours is to be shown anyway.
    const missing = ids.filter((id) => !open.includes(id))
    for (const id of missing) sidebar.open(id)
    if (missing.length > 0 || !isVisible(wanted)) sidebar.open(wanted)
  }

  return function HostedColumn({ chat }) {
    const layout = useLayout(chat)
    const kinds = useObservable(tabKinds)
    useEffect(() => {
      // After the bodies' effects of the same commit, which may change the layout again.
      let current = true
      queueMicrotask(() => current && align(chat))
      return () => void (current = false)
    }, [chat, layout, kinds])
    return null
  }
}
