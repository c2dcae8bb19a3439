/** The right column: one row of tabs for every feature. */
import { PanelRightClose } from 'lucide-react'
import { useEffect, useLayoutEffect, useRef, useState, type RefObject, type ReactNode } from 'react'
import { createPortal } from 'react-dom'
import type { FramePort } from '../../../dsh/ports/client/frame.ts'
import { IconButton } from '../kit/controls.tsx'
import { Guarded } from '../kit/guarded.tsx'
import { showError } from '../kit/layers.ts'
import { TabStrip } from '../kit/tab-strip.tsx'
import { useObservable } from '../page.ts'
import { remembered } from '../remembered.ts'
import { defineText, useText } from '../text.ts'
import { Entries } from './entries.tsx'
import { column, tabId, useLayout, type Tab } from './layout.ts'
import { columnActions, tabKinds, type TabKind } from './registry.ts'
import { Resizer, useSize, type Extent } from './resizer.tsx'

const text = defineText({
  en: { column: 'Right panel', resize: 'Resize the right panel', hide: 'Hide the right panel' },
  zh: { column: '右侧面板', resize: '调整右侧面板大小', hide: '隐藏右侧面板' },
})
/** With less than this, DSH folds its sidebar away. */
const PAGE_WIDTH = 1024
const extent: Extent = {
  size: remembered('column-width', 0),
  usual: () => Math.max(416, Math.min(innerWidth - PAGE_WIDTH, 560)),
  axis: 'x',
  min: 320,
  spare: 560,
}

function TabBody({ chat, tab, kind, visible }: { chat: string; tab: Tab; kind: TabKind; visible: boolean }): ReactNode {
  const [seen, setSeen] = useState(visible)
  if (visible && !seen) setSeen(true)
  return (
    <div className="dd-tab-body" role="tabpanel" hidden={!visible}>
      <Guarded panel>{seen && <kind.Body chat={chat} tab={tab} visible={visible} />}</Guarded>
    </div>
  )
}

/** The column is last in the page, so the keyboard is taken there from a header button, and back when it closes. */
function useKeyboardTrip(active: string | undefined): RefObject<HTMLElement> {
  const aside = useRef<HTMLElement>(null)
  const opener = useRef<HTMLElement | null>(null)
  useEffect(() => {
    const button = document.querySelector<HTMLElement>('.dd-header-button:focus')
    opener.current = button ?? opener.current
    if (button?.matches(':focus-visible'))
      aside.current?.querySelector<HTMLElement>('[role="tab"][aria-selected="true"]')?.focus()
  }, [active])
  useEffect(
    () => () => {
      if (document.activeElement === document.body) opener.current?.focus()
    },
    [],
  )
  return aside
}

export function Column({ chat, frame, tabs }: { chat: string; frame: FramePort; tabs: readonly Tab[] }): ReactNode {
  const t = useText(text)
  const width = useSize(extent)
  const kinds = useObservable(tabKinds)
  const wanted = tabId(useLayout(chat).active)
  useLayoutEffect(() => {
    frame.reserveRight(width)
    return () => frame.reserveRight(0)
  }, [frame, width])

  const entries = tabs.flatMap((tab) =>
    kinds.filter(({ kind }) => kind === tab.kind).map((kind) => ({ key: tabId(tab), tab, kind })),
  )
  const byKey = new Map(entries.map((entry) => [entry.key, entry]))
  const active = byKey.has(wanted) ? wanted : entries[0]?.key
  const aside = useKeyboardTrip(active)
  const close = async (key: string): Promise<void> => {
    const { tab, kind } = byKey.get(key)!
    if ((await kind.onClose?.(chat, tab)) !== false) column.remove(chat, tab)
  }

  return createPortal(
    <aside ref={aside} className="dd-column" aria-label={t('column')} style={{ width }}>
      <Resizer extent={extent} label={t('resize')} />
      <div className="dd-bar">
        <TabStrip
          label={t('column')}
          active={active}
          tabs={entries.map(({ key, tab, kind }) => ({
            key,
            title: (
              <Guarded>
                <kind.Title chat={chat} tab={tab} />
              </Guarded>
            ),
          }))}
          onSelect={(key) => column.show(chat, byKey.get(key)!.tab)}
          onClose={(key) => void close(key).catch(showError)}
        />
        <Entries of={columnActions} chat={chat} />
        <span className="dd-grow" />
        <IconButton label={t('hide')} onClick={() => column.hide(chat)}>
          <PanelRightClose />
        </IconButton>
      </div>
      {entries.map(({ key, tab, kind }) => (
        <TabBody key={key} chat={chat} tab={tab} kind={kind} visible={key === active} />
      ))}
    </aside>,
    document.body,
  )
}
