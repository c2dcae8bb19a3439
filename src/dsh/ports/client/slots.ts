import type { ComponentType } from 'react'

/**
 * - `header`: the right end of a chat's header. A blank chat has none.
 * - `composer-tools`: the composer's tool row.
 * - `above-composer`, `under-composer`: hidden during an approval or a question; a blank chat has no `under-composer`.
 */
export type Place = 'header' | 'composer-tools' | 'above-composer' | 'under-composer'

/** Places in DSH's page. Each component stays until the port's scope closes. */
export interface SlotsPort {
  /** Not rendered inside our embedded conversations. DSH's own, such as a subagent's, may have it. */
  inChat(place: Place, entry: { id: string; order: number }, Component: ComponentType<{ chat: string }>): void
  /** A layer over the whole page, always mounted. */
  overlay(id: string, Component: ComponentType): void
  settingsPage(entry: { id: string; label: () => string }, Component: ComponentType): void
}
