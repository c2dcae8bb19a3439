/** A tab's screen, held on the host. It alone answers a program's queries, with any number of viewers or none. */
import { Terminal } from '@xterm/headless'
import { Commands } from '../commands.ts'
import { EMULATOR_OPTIONS, parseNow, textOf, prepare } from '../emulator.ts'
import type { Colours, Size } from '../protocol.ts'
import { historyOf, snapshotOf } from './snapshot.ts'
import { recycleRowsInPlace } from '../xterm-state.ts'
import { sweepAfter } from './young-heap.ts'

recycleRowsInPlace(new Terminal({ cols: 2, rows: 2 }))

const COLOUR_QUERIES = [
  [10, 'foreground'],
  [11, 'background'],
  [12, 'foreground'],
] as const

export interface ScreenEvents {
  /** The answer to a query, for the program's input. */
  reply(text: string): void
  /** What a program is told when it asks, to choose a light or a dark look. */
  colours(): Colours | undefined
  /** The shell reported its folder. */
  moved(cwd: string): void
}

export class Screen {
  readonly commands: Commands
  readonly #terminal: Terminal

  constructor(size: Size, events: ScreenEvents) {
    const terminal = new Terminal({ ...EMULATOR_OPTIONS, cols: size.cols, rows: size.rows })
    this.#terminal = terminal
    prepare(terminal)
    this.commands = new Commands(terminal, (command) => {
      if (!command && this.commands.cwd) events.moved(this.commands.cwd)
    })
    terminal.onData((text) => events.reply(text))
    for (const [code, name] of COLOUR_QUERIES) {
      terminal.parser.registerOscHandler(code, (query) => {
        const channels = events.colours()?.[name].slice(1).replace(/../g, '$&$&/').slice(0, -1)
        if (query === '?' && channels) events.reply(`\x1b]${code};rgb:${channels}\x1b\\`)
        return true
      })
    }
  }

  get size(): Size {
    return { cols: this.#terminal.cols, rows: this.#terminal.rows }
  }

  write(data: string | Buffer): void {
    parseNow(this.#terminal, data)
    sweepAfter(data.length)
  }

  resize({ cols, rows }: Size): void {
    this.#terminal.resize(cols, rows)
  }

  snapshot(): Buffer {
    return snapshotOf(this.#terminal, this.commands)
  }

  history(): Buffer {
    return historyOf(this.#terminal, this.commands)
  }

  /** What a viewer would see: the scrollback and screen, or only the screen of a full-screen program. */
  text(): string {
    const { active } = this.#terminal.buffer
    return textOf(active, 0, active.length)
  }

  dispose(): void {
    this.#terminal.dispose()
  }
}
