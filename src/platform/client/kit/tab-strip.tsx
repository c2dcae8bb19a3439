/** A row of closable tabs. Arrow keys, Home and End move between them, and Delete closes one. */
import { X } from 'lucide-react'
import { useEffect, useRef, type HTMLAttributes, type KeyboardEvent, type ReactNode } from 'react'
import { useLocalize } from '../text.ts'
import './widgets.ts'

export interface TabItem {
  key: string
  title: ReactNode
  /** More handlers for the tab, such as a context menu. */
  props?: HTMLAttributes<HTMLDivElement>
}

interface TabStripProps {
  label: string
  tabs: readonly TabItem[]
  active?: string
  onSelect: (key: string) => void
  onClose: (key: string) => void
}

export function TabStrip({ label, tabs, active, onSelect, onClose }: TabStripProps): ReactNode {
  const localize = useLocalize()
  const strip = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const row = strip.current!
    const sizes = new ResizeObserver(() =>
      row.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' }),
    )
    sizes.observe(row)
    return () => sizes.disconnect()
  }, [active, tabs.length])

  function onKeyDown(event: KeyboardEvent<HTMLDivElement>, { key, props }: TabItem, index: number): void {
    props?.onKeyDown?.(event)
    if (event.target !== event.currentTarget) return
    if (event.key === 'Delete') return onClose(key)
    const to = { ArrowRight: index + 1, ArrowLeft: index - 1, Home: 0, End: -1, Enter: index, ' ': index }[event.key]
    if (to === undefined) return
    event.preventDefault()
    const next = (to + tabs.length) % tabs.length
    onSelect(tabs[next]!.key)
    ;(event.currentTarget.parentElement?.children[next] as HTMLElement | undefined)?.focus()
  }

  return (
    <div
      ref={strip}
      className="dd-tabs"
      role="tablist"
      aria-label={label}
      onWheel={({ deltaY }) => strip.current?.scrollBy(deltaY, 0)}
    >
      {tabs.map((tab, index) => (
        <div
          {...tab.props}
          key={tab.key}
          className="dd-tab"
          role="tab"
          aria-selected={tab.key === active}
          aria-keyshortcuts="Delete"
          tabIndex={tab.key === active ? 0 : -1}
          onClick={() => onSelect(tab.key)}
          onKeyDown={(event) => onKeyDown(event, tab, index)}
        >
          <span className="dd-tab-title">{tab.title}</span>
          {/* A tab may not contain a control of its own; the keyboard's way to close it is Delete. */}
          <span
            className="dd-tab-close"
            aria-hidden
            title={localize({ en: 'Close (Delete)', zh: '关闭（Delete）' })}
            onClick={(event) => {
              event.stopPropagation()
              onClose(tab.key)
            }}
          >
            <X />
          </span>
        </div>
      ))}
    </div>
  )
}
