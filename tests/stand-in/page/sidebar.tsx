/** After client/ui-sidebar-right/src/client/{service,tab-registry,tab-inventory,contract/slots}.ts. */
import { mounted } from './sessions.ts'
import { Slot } from './slots.tsx'
import { store, useStore } from './store.ts'

const openTabs = store([])
const surfaces = store<Record<string, { expanded?: boolean; active?: string }>>({})
const [types, closeHandlers] = [new Map(), new Map()]
const surface = () => surfaces.getSnapshot()[mounted.getSnapshot()!] ?? {}
const update = (change: object) =>
  surfaces.set({ ...surfaces.getSnapshot(), [mounted.getSnapshot()!]: { ...surface(), ...change } })

const sidebarRight = {
  mounted,
  openTabs,
  openResource(contentId: string, { kind }) {
    if (!contentId.startsWith('dsh-resource://') || !types.has(kind))
      throw new Error(`no tab type claims "${contentId}"`)
    const tab = { sessionId: mounted.getSnapshot(), tabId: `${mounted.getSnapshot()} ${contentId}`, kind, contentId }
    if (!openTabs.getSnapshot().some(({ tabId }) => tabId === tab.tabId)) openTabs.set([...openTabs.getSnapshot(), tab])
    update({ expanded: true, active: tab.tabId })
  },
  close(id: string) {
    const tab = openTabs.getSnapshot().find(({ tabId }) => tabId === id)
    closeHandlers.get(tab.kind)?.(tab.sessionId, tab)
    openTabs.set(openTabs.getSnapshot().filter((other) => other !== tab))
    if (surface().active === id)
      update({ active: openTabs.getSnapshot().findLast(({ sessionId }) => sessionId === tab.sessionId)?.tabId })
  },
  isExpanded: () => surface().expanded ?? false,
  toggleExpanded: () => update({ expanded: !surface().expanded }),
  registerCloseHandler: (kind: string, handler) => (
    closeHandlers.set(kind, handler),
    () => void closeHandlers.delete(kind)
  ),
}

export function Sidebar({ chat }) {
  const { expanded, active } = useStore(surfaces)[chat] ?? {}
  const tabs = useStore(openTabs).filter(({ sessionId }) => sessionId === chat)
  const part = (name: string, tab) => (
    <Slot
      name={name}
      entryKey={types.get(tab.kind)?.id}
      useTabInfo={() => ({ tab: { ...tab, visible: Boolean(expanded) && active === tab.tabId } })}
    />
  )
  return (
    <aside
      aria-label="DSH sidebar"
      style={{ width: 480, display: expanded ? 'flex' : 'none', flexDirection: 'column' }}
    >
      <button onClick={sidebarRight.toggleExpanded}>Collapse</button>
      {tabs.map((tab) => (
        <div key={tab.tabId} data-chip="">
          <button onClick={() => update({ active: tab.tabId })}>{part('sidebar.right.pane.tab.title', tab)}</button>
          <button onClick={() => sidebarRight.close(tab.tabId)}>Close tab</button>
        </div>
      ))}
      {tabs.map((tab) => (
        <div key={tab.tabId} hidden={active !== tab.tabId} style={{ flex: 1, minHeight: 0 }}>
          {part('sidebar.right.pane.tab', tab)}
        </div>
      ))}
    </aside>
  )
}

export function provideSidebar(ctx) {
  ctx.provide('sidebarRight', sidebarRight)
  ctx.provide('sidebarRightTabs', {
    register: (type) => (types.set(type.kind, type), () => void types.delete(type.kind)),
  })
}
