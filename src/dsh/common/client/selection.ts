import type { TranscriptSelection } from '../../ports/client/chat-view.ts'

export function transcriptSelection(): TranscriptSelection | undefined {
  const selection = getSelection()
  if (!selection || selection.isCollapsed) return undefined
  const inMain = (node: Node | null): boolean => {
    const element = node instanceof Element ? node : node?.parentElement
    return Boolean(element?.closest('[data-chat-flow]') && !element.closest('[data-embedded-chat]'))
  }
  // A triple click on the last paragraph ends beyond the transcript, so only the start has to be in it.
  const text = inMain(selection.anchorNode) && selection.toString().trim()
  return text ? { text, bounds: selection.getRangeAt(0).getBoundingClientRect() } : undefined
}
