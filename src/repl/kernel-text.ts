// Cuts long text down to its head and tail.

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
