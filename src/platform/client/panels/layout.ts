/** Which panels are open in each chat. It is remembered in this browser. */
import { useObservable } from '../page.ts'
import { remembered, setEntry } from '../remembered.ts'

/** A tab of the right column. `key` tells tabs of one kind apart. */
export interface Tab {
  kind: string
  key?: string
}

export interface Layout {
  dock?: boolean
  column?: boolean
  tabs: readonly Tab[]
  active?: Tab
}

const CLOSED: Layout = { tabs: [] }
const layouts = remembered<Record<string, Layout>>('layouts', {})

export const tabId = (tab?: Tab): string => `${tab?.kind} ${tab?.key ?? ''}`
export const layoutOf = (chat: string): Layout => layouts.get()[chat] ?? CLOSED
export const isShown = ({ column, active }: Layout, tab: Tab): boolean =>
  Boolean(column) && tabId(active) === tabId(tab)

export function useLayout(chat: string): Layout {
  return useObservable(layouts, () => layoutOf(chat))
}

function update(chat: string, change: Partial<Layout>): void {
  setEntry(layouts, chat, { ...layoutOf(chat), ...change })
}

export const dock = {
  set: (chat: string, open: boolean): void => update(chat, { dock: open }),
  toggle: (chat: string): void => update(chat, { dock: !layoutOf(chat).dock }),
}

export const column = {
  /** Adds the tab without showing it. */
  add(chat: string, tab: Tab): void {
    const { tabs, active = tab } = layoutOf(chat)
    if (!tabs.some((other) => tabId(other) === tabId(tab))) update(chat, { tabs: [...tabs, tab], active })
  },
  show(chat: string, tab: Tab): void {
    column.add(chat, tab)
    update(chat, { column: true, active: tab })
  },
  hide: (chat: string): void => update(chat, { column: false }),
  toggle: (chat: string, tab: Tab): void => (isShown(layoutOf(chat), tab) ? column.hide(chat) : column.show(chat, tab)),
  /** Takes the tab away without asking its kind. */
  remove(chat: string, tab: Tab): void {
    const layout = layoutOf(chat)
    const at = layout.tabs.findIndex((other) => tabId(other) === tabId(tab))
    if (at < 0) return
    const tabs = layout.tabs.toSpliced(at, 1)
    const active = tabId(layout.active) === tabId(tab) ? (tabs[at] ?? tabs.at(-1)) : layout.active
    update(chat, { tabs, active, column: layout.column && tabs.length > 0 })
  },
}
