/** Mounts our part of the page: header buttons, the dock, the right column, dialogs and messages. */
import type { ReactNode } from 'react'
import { createPortal } from 'react-dom'
import type { FramePort } from '../../../dsh/ports/client/frame.ts'
import type { SlotsPort } from '../../../dsh/ports/client/slots.ts'
import { Guarded, onDemand } from '../kit/guarded.tsx'
import { layers, toasts } from '../kit/layers.ts'
import { page, useChat, useObservable } from '../page.ts'
import { Entries } from './entries.tsx'
import { useLayout } from './layout.ts'
import { columnHosts, dockBodies, headerButtons, tabKinds } from './registry.ts'

const Dock = onDemand(async () => (await import('./frames.ts')).Dock)
const Column = onDemand(async () => (await import('./frames.ts')).Column)

function Header({ chat, className = '' }: { chat: string; className?: string }): ReactNode {
  const any = useObservable(headerButtons).length > 0
  return (
    any && (
      <div className={`dd-header ${className}`}>
        <Entries of={headerButtons} chat={chat} />
      </div>
    )
  )
}

function Panels({ chat, frame }: { chat: string; frame: FramePort }): ReactNode {
  const layout = useLayout(chat)
  const [Body] = useObservable(dockBodies)
  const [Hosted] = useObservable(columnHosts)
  const kinds = useObservable(tabKinds)
  const blank = useChat(chat)?.blank
  // A tab whose feature is off keeps its place for when the feature returns.
  const tabs = layout.tabs.filter((tab) => kinds.some(({ kind }) => kind === tab.kind))
  return (
    <>
      {blank && <Header chat={chat} className="dd-corner" />}
      <Guarded>{layout.dock && Body && <Dock chat={chat} frame={frame} Body={Body} />}</Guarded>
      <Guarded>
        {Hosted ? (
          <Hosted chat={chat} />
        ) : (
          layout.column && tabs.length > 0 && <Column chat={chat} frame={frame} tabs={tabs} />
        )}
      </Guarded>
    </>
  )
}

function Overlay({ frame }: { frame: FramePort }): ReactNode {
  const chat = useObservable(page.chats.current)
  const messages = useObservable(toasts).map(({ key, text, error }) => (
    <div key={key} role={error ? 'alert' : undefined}>
      {text}
    </div>
  ))
  return (
    <>
      {chat !== undefined && <Panels key={chat} chat={chat} frame={frame} />}
      {useObservable(layers).map(({ key, node }) => (
        <Guarded key={key}>{node}</Guarded>
      ))}
      {createPortal(
        <div className="dd-toasts" aria-live="polite">
          {messages}
        </div>,
        document.body,
      )}
    </>
  )
}

export function mountShell(slots: SlotsPort, frame: FramePort): void {
  slots.inChat('header', { id: 'header', order: -10 }, Header)
  slots.overlay('panels', () => <Overlay frame={frame} />)
}
