/** DSH's tools for inspecting and changing its own process, for chats that write cells. */
import type { Scope } from '../scope.ts'

export interface CordisToolsPort {
  /**
   * Adds the tools, their guidance and the plugin development skill until `scope` closes. On a rejection, close it.
   * It waits for DSH to load its plugins, so a feature's `start` must not wait for it; model requests do.
   */
  enable(scope: Scope): Promise<void>
  /** Whether a loaded chat's log holds a call of one of these tools. */
  usedIn(chat: string): boolean
  /** Whether the tool of this name reads the live process. */
  inspects(tool: string): boolean
}
