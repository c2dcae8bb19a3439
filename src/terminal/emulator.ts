/** What the host's xterm and the browser's have in common. Fed the same bytes, the two must hold the same screen. */
import { Unicode11Addon } from '@xterm/addon-unicode11'
import type { Terminal } from '@xterm/headless'
import { MAX_SIZE } from './limits.ts'
import { keepRecentLinks } from './link-table.ts'
import { printPlainTextDirectly } from './printer.ts'

export type Emulator = Pick<Terminal, 'buffer' | 'cols' | 'rows' | 'parser' | 'registerMarker' | 'unicode' | 'write'>

export const EMULATOR_OPTIONS = { scrollback: 10_000, allowProposedApi: true, logLevel: 'off' } as const

interface Core {
  _writeBuffer: { handleUserInput(): void }
  /** Unlike the public one, it hands over the parser's own parameters. */
  registerCsiHandler(id: { final: string }, handler: (parsed: { params: Int32Array }) => boolean): void
}

const coreOf = (emulator: Emulator): Core => (emulator as unknown as { _core: Core })._core

export function prepare(emulator: Emulator & { loadAddon(addon: Unicode11Addon): void }): void {
  emulator.loadAddon(new Unicode11Addon())
  // Emoji are two cells wide, as programs expect.
  emulator.unicode.activeVersion = '11'
  printPlainTextDirectly(emulator)
  keepRecentLinks(emulator)
  // xterm loops as often as these sequences say, so a few bytes in a file could freeze the host for minutes.
  for (const final of 'LMSTIZ') {
    coreOf(emulator).registerCsiHandler({ final }, ({ params }) => {
      params[0] = Math.min(params[0] ?? 0, Math.max(emulator.rows, emulator.cols))
      return false
    })
  }
  // This one repeats the last character with all its combining marks, of which there may be any number.
  coreOf(emulator).registerCsiHandler({ final: 'b' }, ({ params }) => {
    const { active } = emulator.buffer
    const row = active.getLine(active.baseY + active.cursorY)
    const { length } =
      row?.getCell(active.cursorX - 1)?.getChars() || row?.getCell(active.cursorX - 2)?.getChars() || ' '
    params[0] = Math.min(params[0] || 1, Math.floor(MAX_SIZE.cols / length))
    return params[0] === 0
  })
}

/**
 * Parses before returning. xterm otherwise waits for a timer, which costs milliseconds on every burst and up to a
 * minute in a background page. It skips that wait after user input, so this tells its write queue of one.
 */
export function parseNow(emulator: Emulator, data: string | Uint8Array): void {
  coreOf(emulator)._writeBuffer.handleUserInput()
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
