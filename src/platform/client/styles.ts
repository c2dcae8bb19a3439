/** Our style sheets. Modules add theirs as they load; all leave the page when the plugin unloads. */
import type { Scope } from '../../dsh/ports/scope.ts'

const element = document.createElement('style')
element.dataset.devdesk = ''

/** Call it once, at the top of the module that needs the sheet. Prefix class names with `dd-`. */
export function addStyles(css: string): void {
  element.append(css)
}

export function showStyles(scope: Scope): void {
  document.head.append(element)
  scope.defer(() => element.remove())
}
