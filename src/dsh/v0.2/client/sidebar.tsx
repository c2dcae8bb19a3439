/** Our tabs are resources of one type in DSH's right sidebar, each with its id in its address. */
import type { Source } from '../../common/client/chats.ts'
import { fillSlot } from '../../common/client/slots.ts'
import { service, type Cordis } from '../../common/cordis.ts'
import type { Sidebar, SidebarTabs } from '../../ports/client/sidebar.ts'
import type { Scope } from '../../ports/scope.ts'

interface OpenTab {
  sessionId: string
  tabId: string
  kind: string
  contentId: string
}

interface SidebarRight {
  mounted: Source<string | undefined>
  openTabs: Source<readonly OpenTab[]>
  openResource(address: string, options: { kind: string }): void
  close(tabId: string): void
  isExpanded(): boolean
  toggleExpanded(): void
  registerCloseHandler(kind: string, handler: (chat: string, tab: { contentId: string }) => void): () => void
}

interface TabProps {
  sessionId: string
  useTabInfo(this: void): { tab: { contentId: string; visible: boolean } }
}

const KIND = 'devdesk'
const TYPE = 'dsh-devdesk'
const ADDRESS = `dsh-resource://${KIND}/`
const idOf = ({ contentId }: { contentId: string }): string => decodeURIComponent(contentId.slice(ADDRESS.length))

export function hostTabs(ctx: Cordis, scope: Scope, tabs: SidebarTabs): Sidebar {
  const sidebar = service<SidebarRight>(ctx, 'sidebarRight')
  const types = service<{ register(type: object): () => void }>(ctx, 'sidebarRightTabs')
  const ours = (): OpenTab[] =>
    sidebar.openTabs
      .getSnapshot()
      .filter(({ sessionId, kind }) => kind === KIND && sessionId === sidebar.mounted.getSnapshot())
  let closing = false

  scope.defer(
    types.register({ id: TYPE, kind: KIND, patterns: [`${ADDRESS}**`], keepMounted: true, title: () => 'Devdesk' }),
  )
  // DSH calls this just before it removes the tab.
  scope.defer(
    sidebar.registerCloseHandler(KIND, (chat, tab) => {
      if (!closing) queueMicrotask(() => tabs.closed(chat, idOf(tab)))
    }),
  )
  fillSlot(
    ctx,
    scope,
    { name: 'sidebar.right.pane.tab', key: TYPE },
    function Body({ sessionId, useTabInfo }: TabProps) {
      const { tab } = useTabInfo()
      return <tabs.Body chat={sessionId} id={idOf(tab)} visible={tab.visible} />
    },
  )
  fillSlot(
    ctx,
    scope,
    { name: 'sidebar.right.pane.tab.title', key: TYPE },
    function Title({ sessionId, useTabInfo }: TabProps) {
      return <tabs.Title chat={sessionId} id={idOf(useTabInfo().tab)} />
    },
  )

  return {
    ids: () => ours().map(idOf),
    open: (id) => sidebar.openResource(ADDRESS + encodeURIComponent(id), { kind: KIND }),
    close(id) {
      closing = true
      try {
        for (const tab of ours()) if (idOf(tab) === id) sidebar.close(tab.tabId)
      } finally {
        closing = false
      }
    },
    collapse() {
      if (sidebar.isExpanded()) sidebar.toggleExpanded()
    },
  }
}
