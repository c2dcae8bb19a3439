/** Copying from a terminal and pasting into it. */
import type { Terminal } from '@xterm/xterm'
import { toast } from '../../platform/client/kit/layers.ts'
import { MAX_INPUT_BYTES } from '../limits.ts'
import { t } from './text.ts'

export const IS_MAC = /Mac|iPhone|iPad/.test(navigator.userAgent)
/** Room for the two markers of a bracketed paste. */
const MAX_PASTE_BYTES = MAX_INPUT_BYTES - 12

export async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text)
  } catch {
    toast(t('copyDenied'), true)
  }
}

export function paste(terminal: Terminal, text: string): void {
  if (new Blob([text]).size > MAX_PASTE_BYTES) return toast(t('pasteTooLarge', { limit: MAX_INPUT_BYTES >> 20 }), true)
  // Text that held the end marker of a bracketed paste could run what follows it.
  if (text) terminal.paste(text.replace(/\x1b(?=\[20[01]~)/g, '␛'))
}

export async function pasteClipboard(terminal: Terminal): Promise<void> {
  try {
    paste(terminal, await navigator.clipboard.readText())
  } catch {
    toast(t('pasteDenied', { keys: IS_MAC ? '⌘V' : 'Ctrl+Shift+V' }), true)
  }
}
