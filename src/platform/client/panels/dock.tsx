/** The panel under the composer. */
import { useLayoutEffect, useState, type ComponentType, type ReactNode } from 'react'
import { createPortal } from 'react-dom'
import type { FramePort } from '../../../dsh/ports/client/frame.ts'
import { Guarded } from '../kit/guarded.tsx'
import { remembered } from '../remembered.ts'
import { defineText, useText } from '../text.ts'
import { Resizer, useSize, type Extent } from './resizer.tsx'

const text = defineText({
  en: { dock: 'Bottom panel', resize: 'Resize the bottom panel' },
  zh: { dock: '底部面板', resize: '调整底部面板大小' },
})
const extent: Extent = {
  size: remembered('dock-height', 0),
  usual: () => Math.min(280, innerHeight / 3),
  axis: 'y',
  min: 120,
  spare: 260,
}

export function Dock({
  chat,
  frame,
  Body,
}: {
  chat: string
  frame: FramePort
  Body: ComponentType<{ chat: string }>
}): ReactNode {
  const t = useText(text)
  const height = useSize(extent)
  const [seat, setSeat] = useState<HTMLElement>()
  // The body is rendered only into an attached element, so that it can measure itself as it mounts.
  useLayoutEffect(() => {
    const element = Object.assign(document.createElement('div'), { className: 'dd-dock-seat' })
    const detach = frame.attachBelow(element)
    // oxlint-disable-next-line react/set-state-in-effect
    setSeat(element)
    return detach
  }, [frame])
  return (
    seat &&
    createPortal(
      <section className="dd-dock" aria-label={t('dock')} style={{ height }}>
        <Resizer extent={extent} label={t('resize')} />
        <Guarded panel>
          <Body chat={chat} />
        </Guarded>
      </section>,
      seat,
    )
  )
}
