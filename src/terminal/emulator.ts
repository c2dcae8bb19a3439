/** What the host's xterm and the browser's have in common. Fed the same bytes, the two must hold the same screen. */
import { Unicode11Addon } from '@xterm/addon-unicode11'
import type { Terminal } from '@xterm/headless'

export type Emulator = Pick<Terminal, 'buffer' | 'cols' | 'rows' | 'parser' | 'registerMarker' | 'unicode' | 'write'>

export const EMULATOR_OPTIONS = { scrollback: 10_000, allowProposedApi: true, logLevel: 'off' } as const

/** Makes emoji two cells wide, as programs expect. */
export function setCurrentWidths(emulator: Emulator & { loadAddon(addon: Unicode11Addon): void }): void {
  emulator.loadAddon(new Unicode11Addon())
  emulator.unicode.activeVersion = '11'
}

/**
 * Parses before returning. xterm otherwise waits for a timer, which costs milliseconds on every burst and up to a
 * minute in a background page. It skips that wait after user input, so this tells its write queue of one.
 */
export function parseNow(emulator: Emulator, data: string | Uint8Array): void {
  const { _core } = emulator as unknown as { _core: { _writeBuffer: { handleUserInput(): void } } }
  _core._writeBuffer.handleUserInput()
  emulator.write(data)
}

/** The rows from `start` up to `end` as plain text. A line that wrapped is one line. */
export function textOf(buffer: Emulator['buffer']['normal'], start: number, end: number): string {
  let text = ''
  for (let y = Math.max(start, 0); y < end; y++) {
    text += buffer.getLine(y)?.translateToString(true) ?? ''
    if (!buffer.getLine(y + 1)?.isWrapped) text += '\n'
  }
  return text.trimEnd()
}
