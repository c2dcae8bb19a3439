import type { Shortcut } from '../../ports/client/shortcuts.ts'

/** Runs a shortcut without DSH's help, until `signal` aborts. */
export function listenForKeys(shortcut: Shortcut, signal: AbortSignal): void {
  const onKeyDown = (event: KeyboardEvent): void => {
    const { ctrlKey, altKey, metaKey } = event
    // Windows reports AltGr as Ctrl+Alt, and there it types a letter.
    const primary = /Mac|iP/.test(navigator.platform) ? metaKey : ctrlKey && !event.getModifierState('AltGraph')
    const held = shortcut.control ? ctrlKey && !altKey && !metaKey : primary && altKey
    if (event.code !== shortcut.code || !held || event.shiftKey) return
    event.preventDefault()
    event.stopPropagation()
    if (!event.repeat) shortcut.run()
  }
  addEventListener('keydown', onKeyDown, { capture: true, signal })
}
