/** What features have put into the header, the dock and the right column. */
import type { ComponentType } from 'react'
import type { Scope } from '../../../dsh/ports/scope.ts'
import { createRegistry } from '../../registry.ts'
import type { Tab } from './layout.ts'

export interface ChatEntry {
  id: string
  order: number
  Component: ComponentType<{ chat: string }>
}

export interface TabKind {
  kind: string
  Title: ComponentType<{ chat: string; tab: Tab }>
  /** Mounted when first shown, and kept while the column is open. It fills a flex column. */
  Body: ComponentType<{ chat: string; tab: Tab; visible: boolean }>
  /** Runs when the user closes the tab. It stays if this rejects or returns false. */
  onClose?(chat: string, tab: Tab): Promise<boolean | void>
}

export const headerButtons = createRegistry<ChatEntry>()
export const columnActions = createRegistry<ChatEntry>()
export const dockBodies = createRegistry<ComponentType<{ chat: string }>>()
/** On a host with a sidebar of its own, this takes the place of our column. */
export const columnHosts = createRegistry<ComponentType<{ chat: string }>>()
export const tabKinds = createRegistry<TabKind>()

export interface Panels {
  /** Shown for the main chat, a blank one too. Render a `HeaderButton`. */
  headerButton(entry: ChatEntry): void
  /** The dock's content, mounted while the dock is open. It fills a flex column. */
  dock(Body: ComponentType<{ chat: string }>): void
  tabKind(kind: TabKind): void
  /** A control beside the right column's tabs. */
  columnAction(entry: ChatEntry): void
}

export function panelsFor(scope: Scope): Panels {
  return {
    headerButton: (entry) => headerButtons.add(scope, entry),
    dock: (Body) => dockBodies.add(scope, Body),
    tabKind: (kind) => tabKinds.add(scope, kind),
    columnAction: (entry) => columnActions.add(scope, entry),
  }
}
