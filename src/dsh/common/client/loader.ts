/**
 * The one classic script that DSH serves for a plugin. It only imports the real entry point from our own route,
 * so that all our browser code is one graph of ES modules that can be split.
 */
import type { Apply } from '../plugin.ts'
import { REQUIRE } from './shared-modules.ts'

/** Set by the build: the entry point's file, then the files that it imports, so that all load at once. */
declare const ENTRY_FILES: string[]
declare const __ModuleLoader__: {
  load(module: { id: string; factory(require: (name: string) => unknown): { apply: Apply } }): void
}

__ModuleLoader__.load({
  id: 'dsh-devdesk',
  factory(require) {
    Reflect.set(globalThis, REQUIRE, require)
    const load = (file: string): Promise<{ apply: Apply }> =>
      import(new URL(`devdesk/assets/${file}`, document.baseURI).href)
    const apply: Apply = async (ctx) => {
      try {
        const [entry] = await Promise.all(ENTRY_FILES.map(load))
        await entry?.apply(ctx)
      } catch (error) {
        console.error('[devdesk] did not load:', error)
      }
    }
    return { apply }
  },
})
