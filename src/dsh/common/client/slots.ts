import { createContext, createElement, useContext, type ComponentType } from 'react'
import type { EmbeddedChatProps } from '../../ports/client/chat-view.ts'
import type { Place, SlotsPort } from '../../ports/client/slots.ts'
import type { Scope } from '../../ports/scope.ts'
import type { Adapter } from '../adapter.ts'
import { service, type Cordis } from '../cordis.ts'

interface Slots {
  inject(name: string, register: () => () => void): () => void
  register<Props>(entry: { name: string }, Component: ComponentType<Props>): () => void
}

const NAMES: Record<Place, string> = {
  header: 'conversation.session.header.utilities',
  'composer-tools': 'conversation.input.left',
  'above-composer': 'conversation.input.dock',
  'under-composer': 'conversation.composer.dock',
}

/** Set inside a conversation that DSH itself renders for one of our panels. */
export const Embedding = createContext<EmbeddedChatProps | undefined>(undefined)

/** Fills one of DSH's slots whenever it is declared, until the scope closes. Needs `slots.inject` and `slots.register`. */
export function fillSlot<Props>(
  ctx: Cordis,
  scope: Scope,
  entry: { name: string; [option: string]: unknown },
  Component: ComponentType<Props>,
): void {
  const registry = service<Slots>(ctx, 'slots')
  scope.defer(registry.inject(entry.name, () => registry.register(entry, Component)))
}

export const slots: Adapter<SlotsPort> = {
  needs: ['slots.inject', 'slots.register'],
  open: (ctx, scope) => ({
    inChat: (place, { id, order }, Component) =>
      fillSlot(
        ctx,
        scope,
        { name: NAMES[place], id: `devdesk-${id}`, order },
        function Entry({ sessionId }: { sessionId: string }) {
          return useContext(Embedding) ? null : createElement(Component, { chat: sessionId, key: sessionId })
        },
      ),
    overlay: (id, Component) =>
      fillSlot(ctx, scope, { name: 'shell.overlay', id: `devdesk-${id}` }, () => createElement(Component)),
    settingsPage: ({ id, label }, Component) =>
      fillSlot(ctx, scope, { name: 'settings.section', id, order: 30, label }, () => createElement(Component)),
  }),
}
