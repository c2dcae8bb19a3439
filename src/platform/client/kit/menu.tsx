/** DSH's menu, with the keyboard handling that it lacks. Import it only from code that loads on demand. */
import { useEffect, type KeyboardEvent, type ReactNode } from 'react'
import { page } from '../page.ts'
import { showError, showLayer } from './layers.ts'

export type MenuItem = { label: string; icon?: ReactNode; disabled?: boolean; run: () => unknown } | 'separator'

interface MenuProps {
  at: DOMRect
  items: readonly MenuItem[]
  close: (chosen?: MenuItem) => void
}

/** Ours is the menu that was opened last. */
const entries = (): HTMLElement[] => [
  ...([...document.querySelectorAll('body > [role="menu"]')]
    .at(-1)
    ?.querySelectorAll<HTMLElement>('[role="menuitem"]:enabled') ?? []),
]

function Menu({ at, items, close }: MenuProps): ReactNode {
  useEffect(() => {
    // DSH shows the menu only once it has placed it.
    const frame = requestAnimationFrame(() => entries()[0]?.focus())
    return () => cancelAnimationFrame(frame)
  }, [])

  function onKeyDown(event: KeyboardEvent): void {
    const all = entries()
    const now = all.indexOf(event.target as HTMLElement)
    const next = { ArrowDown: (now + 1) % all.length, ArrowUp: now - 1, Home: 0, End: -1 }[event.key]
    if (next !== undefined) all.at(next)?.focus()
    else if (event.key === 'Escape' || event.key === 'Tab') close()
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  return (
    <div role="presentation" className="dd-contents" onKeyDown={onKeyDown}>
      <page.look.components.Menu
        open
        portal
        compact
        anchor={null}
        getAnchorRect={() => at}
        items={items.map((item, index) =>
          item === 'separator' ? { id: `${index}`, type: item } : { ...item, id: `${index}` },
        )}
        onSelect={(id) => close(items[Number(id)])}
        onClose={() => close()}
      />
    </div>
  )
}

/** Opens a menu under an element or at a point, and runs the chosen item. Its error is shown. */
export function showMenu(anchor: Element | { clientX: number; clientY: number }, items: readonly MenuItem[]): void {
  const opener = document.activeElement as HTMLElement | null
  const at = anchor instanceof Element ? anchor.getBoundingClientRect() : new DOMRect(anchor.clientX, anchor.clientY)
  showLayer<MenuItem | undefined>((close) => <Menu at={at} items={items} close={close} />)
    .then((chosen) => {
      opener?.focus()
      return chosen === 'separator' ? undefined : chosen?.run()
    })
    .catch(showError)
}
