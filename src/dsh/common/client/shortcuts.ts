/** Shortcuts for a DSH that has no service for them. */
import type { ShortcutsPort } from '../../ports/client/shortcuts.ts'
import type { Adapter } from '../adapter.ts'

export const shortcuts: Adapter<ShortcutsPort> = {
  needs: [],
  open: (_ctx, { signal }) => ({
    add(shortcut) {
      const onKeyDown = (event: KeyboardEvent): void => {
        // Windows reports AltGr as Ctrl+Alt, and there it types a letter.
        const primary = /Mac|iP/.test(navigator.platform)
          ? event.metaKey
          : event.ctrlKey && !event.getModifierState('AltGraph')
        if (event.code !== shortcut.code || !primary || !event.altKey || event.shiftKey) return
        event.preventDefault()
        event.stopPropagation()
        if (!event.repeat) shortcut.run()
      }
      addEventListener('keydown', onKeyDown, { capture: true, signal })
    },
  }),
}
