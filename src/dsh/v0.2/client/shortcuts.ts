/** Adds a shortcut to DSH's own list, where the user can see and change it. */
import { pluginsLoaded } from '../../common/adapter.ts'
import { listenForKeys } from '../../common/client/shortcuts.ts'
import { service, type Cordis } from '../../common/cordis.ts'
import type { Shortcut } from '../../ports/client/shortcuts.ts'
import type { Scope } from '../../ports/scope.ts'

interface Binding {
  code: string
  modifiers: string[]
}

interface Shortcuts {
  runtime: string
  platform: string
  describeBinding(binding: Binding): { issue: string | null; conflicts: readonly string[] }
  register(command: object): () => void
}

export async function addShortcut(ctx: Cordis, scope: Scope, shortcut: Shortcut): Promise<void> {
  // Whoever asks for a key second gets an error, which must not be one of DSH's own plugins.
  await pluginsLoaded(ctx)
  if (scope.signal.aborted) return
  const shortcuts = service<Shortcuts>(ctx, 'shortcuts')
  const binding = { code: shortcut.code, modifiers: shortcut.control ? ['control'] : ['primary', 'alt'] }
  const { issue, conflicts } = shortcuts.describeBinding(binding)
  const free = conflicts.length === 0
  const register = (defaults: object): void =>
    scope.defer(
      shortcuts.register({
        id: `devdesk.${shortcut.id}`,
        label: () => shortcut.label(),
        aliases: [],
        defaults,
        regions: ['page', 'editable', 'terminal'],
        modals: [],
        resolve: () => ({ status: 'handled', run: () => shortcut.run() }),
      }),
    )
  try {
    // Without a default it is still listed, for the user to give it a key.
    register(free && !issue ? { [`${shortcuts.runtime}:${shortcuts.platform}`]: binding } : {})
  } catch {
    return
  }
  // In a browser on Linux, DSH admits only three combinations.
  if (free && issue) listenForKeys(shortcut, scope.signal)
}
