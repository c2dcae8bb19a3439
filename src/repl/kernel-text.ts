// Cuts long text down to its head and tail, and long lists to their head.

export const MAX_CELL_CHARS = 2_000_000

export function listed(items: readonly string[], limit: number): string {
  const more = items.length > limit ? ` and ${items.length - limit} more` : ''
  return items.slice(0, limit).join(', ') + more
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
