/** DSH's question form takes the keyboard when it appears, so words and Enter meant for one chat would answer another. */

const QUESTION = '[data-question-key] textarea'
const FIELD = 'textarea, input, [contenteditable]'

/**
 * Gives the keyboard back when a question takes it from a text field across the edge of `area`, in either direction.
 * Returns what marks the moves of focus in the current task as the user's wish.
 */
export function keepKeyboard(area: HTMLElement, signal: AbortSignal): () => void {
  let wished = false
  const wish = (): void => {
    wished = true
    setTimeout(() => (wished = false))
  }
  // A form takes the keyboard only once. Any later move is the user's, perhaps through a screen reader.
  const focusedBefore = new WeakSet<Element>(document.querySelectorAll(QUESTION))
  const onFocus = ({ target, relatedTarget: from }: FocusEvent): void => {
    if (!(target instanceof HTMLElement) || !target.matches(QUESTION) || focusedBefore.has(target)) return
    focusedBefore.add(target)
    if (wished || !(from instanceof HTMLElement) || !from.matches(FIELD)) return
    if (area.contains(target) !== area.contains(from)) from.focus({ preventScroll: true })
  }
  const options = { capture: true, signal }
  document.addEventListener('mousedown', wish, options)
  document.addEventListener('keydown', ({ key }) => key === 'Tab' && wish(), options)
  document.addEventListener('focusin', onFocus, options)
  return wish
}
