/** DSH's own right sidebar, on hosts that have one. It keeps a set of tabs for each chat, and shows the current chat's. */
import type { ComponentType } from 'react'

export interface SidebarTabs {
  Title: ComponentType<{ chat: string; id: string }>
  /** Mounted when first shown, and kept until its tab closes. */
  Body: ComponentType<{ chat: string; id: string; visible: boolean }>
  /** The user has closed a tab. It is gone already, and `open` brings it back. */
  closed(chat: string, id: string): void
}

/** Each acts on the current chat. Call them from an effect of that chat's components, when its sidebar exists. */
export interface Sidebar {
  ids(): string[]
  /** Shows a tab, adding it and expanding the sidebar if need be. */
  open(id: string): void
  /** Does not call `closed`. */
  close(id: string): void
  collapse(): void
}

export interface SidebarPort {
  /** Lets the sidebar show our tabs until the port's scope closes. */
  load(tabs: SidebarTabs): Promise<Sidebar>
}
