/** The keys that the terminal keeps for itself. Every other key goes to the program. */
import { copy, IS_MAC, pasteClipboard } from './clipboard.ts'
import { showTextMenu } from './menus.tsx'
import { addTab } from './drafts.ts'
import type { View } from './view.ts'

function copySelection({ terminal }: View): void {
  if (terminal.hasSelection()) void copy(terminal.getSelection())
  // The next Ctrl+C interrupts.
  terminal.clearSelection()
}

const focusTabs = (): void => document.querySelector<HTMLElement>('.dd-dock [role=tab][aria-selected=true]')?.focus()

/** With Ctrl+Shift, or Cmd on a Mac. Letters go by `key` and the rest by `code`, so that any layout has them. */
const SHORTCUTS: Record<string, (view: View) => unknown> = {
  c: copySelection,
  v: ({ terminal }) => pasteClipboard(terminal),
  f: (view) => view.finding.set(view.finding.get() + 1),
  ArrowUp: (view) => view.marks.step(-1),
  ArrowDown: (view) => view.marks.step(1),
  Backquote: ({ chat }) => addTab(chat),
  Digit5: ({ chat, id }) => addTab(chat, id),
  Period: focusTabs,
}

/** `native` leaves the key to the browser. */
function actionOf(event: KeyboardEvent, view: View): ((view: View) => unknown) | 'native' | undefined {
  const { code, ctrlKey, shiftKey, metaKey, altKey } = event
  if (altKey || event.isComposing) return undefined
  if (event.key === 'ContextMenu' || (event.key === 'F10' && shiftKey)) return () => showTextMenu(view)
  const letter = (/^[a-z]$/i.test(event.key) ? event.key : (/^Key(.)$/.exec(code)?.[1] ?? '')).toLowerCase()
  if (ctrlKey && !shiftKey && letter === 'c' && view.terminal.hasSelection()) return copySelection
  // The browser's own paste needs no permission.
  if (letter === 'v' && (IS_MAC ? metaKey && !shiftKey : ctrlKey && shiftKey)) return 'native'
  const modified = (ctrlKey && shiftKey) || (metaKey && (IS_MAC ? /^Key|^Arrow/.test(code) : shiftKey))
  return modified ? SHORTCUTS[letter || code] : undefined
}

/** Whether xterm should handle the key. */
export function passesKey(event: KeyboardEvent, view: View): boolean {
  const action = event.type === 'keydown' ? actionOf(event, view) : undefined
  if (!action) return true
  event.stopPropagation()
  if (action !== 'native') {
    event.preventDefault()
    action(view)
  }
  return false
}
