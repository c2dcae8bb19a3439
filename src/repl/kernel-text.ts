// The wording that the host and the kernel share. Long text keeps its head and tail, and a long list its head.
import type { Restored } from './kernel-protocol.ts'

export const MAX_CELL_CHARS = 2_000_000
const LISTED_LOST = 40
const LISTED_MODULES = 5

export function listed(items: readonly string[], limit: number): string {
  const more = items.length > limit ? ` and ${items.length - limit} more` : ''
  return items.slice(0, limit).join(', ') + more
}

/** The sentences, if any, on what did not come back and on the modules that ran again. */
export function describeReload({ lost, reloaded }: Pick<Restored, 'lost' | 'reloaded'>): string[] {
  const names = lost.map(({ name, reason }) => `${name} (${reason})`)
  return [
    ...(names.length > 0 ? [`Lost, so define again if needed: ${listed(names, LISTED_LOST)}.`] : []),
    ...(reloaded.length > 0 ? [`Loaded afresh: ${listed(reloaded, LISTED_MODULES)}.`] : []),
  ]
}

export function trimmed(head: string, omitted: number, tail: string): string {
  const note = `[… ${omitted.toLocaleString('en')} characters left out …]`
  // A cut may have split a surrogate pair.
  return `${head.toWellFormed()}\n${note}\n${tail.toWellFormed()}`
}

export function trim(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text
  const half = Math.floor(maxChars / 2)
  return trimmed(text.slice(0, half), text.length - 2 * half, text.slice(text.length - half))
}
