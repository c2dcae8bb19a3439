/**
 * Follows the reports of the shell integration: where each command is on the screen, how it ended, and the
 * current folder. The host and every viewer run it over the same bytes.
 */
import type { IMarker } from '@xterm/headless'
import { textOf, type Emulator } from './emulator.ts'

/**
 * Reports are `OSC 7733 ; kind ; text`. The code is private so that a prompt theme or a remote shell that sends
 * OSC 133 marks nothing twice. Kinds: `C` a command starts; `G` likewise, but its text is a guess; `D` it ended
 * with this status; `P` the folder; `M` the commands of a snapshot.
 */
export const REPORT = 7733

/** xterm updates every marker on every scrolled line. */
const MAX_COMMANDS = 500
const MAX_TEXT = 4096

export interface Command {
  text: string
  cwd: string
  /** Absent while it runs, and if its shell ended first. */
  exitCode?: number
  /** The row where it was typed. */
  typed: IMarker | undefined
  /** The first row of its output, and the row after the last. */
  start: IMarker | undefined
  end?: IMarker
  /** Its output did not end with a line break, so the `end` row is part of it. */
  ragged?: boolean
}

/** A command in a snapshot, with rows in place of markers: -1 for one that has scrolled away. */
type Saved = Omit<Command, 'typed' | 'start' | 'end'> & { rows: [number, number, number]; running: boolean }

const clipped = (text: unknown): string => String(text).slice(0, MAX_TEXT)
const rowOf = (marker: IMarker | undefined): number => marker?.line ?? -1

/** The shells escape only `%` and control characters, which an OSC cannot carry. */
const decode = (text: string): string => text.replace(/%[0-7][0-9A-F]/g, (code) => decodeURIComponent(code))

export class Commands {
  readonly all: Command[] = []
  running: Command | undefined
  cwd = ''
  readonly #emulator: Emulator
  readonly #changed: (command?: Command) => void

  constructor(emulator: Emulator, changed: (command?: Command) => void) {
    this.#emulator = emulator
    this.#changed = changed
    emulator.parser.registerOscHandler(REPORT, (report) => {
      this.#receive(report.charAt(0), decode(report.slice(2)))
      return true
    })
    emulator.parser.registerEscHandler({ final: 'c' }, () => {
      while (this.all.length > 0) this.#dropOldest()
      return false
    })
  }

  /** What a command printed, as far as the scrollback still has it. */
  output({ start, end, ragged }: Command): string {
    const { normal } = this.#emulator.buffer
    return textOf(normal, rowOf(start), end ? end.line + Number(ragged) : normal.length)
  }

  /** A report that gives the same commands to an emulator that holds the same rows. */
  report(live: boolean): string {
    const commands = this.all.map((command): Saved => {
      const { typed, start, end, ...facts } = command
      return { ...facts, rows: [rowOf(typed), rowOf(start), rowOf(end)], running: live && command === this.running }
    })
    const json = JSON.stringify({ cwd: this.cwd, commands })
    const escaped = json.replace(/[%\x7f-\x9f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`)
    return `\x1b]${REPORT};M;${escaped}\x07`
  }

  #receive(kind: string, text: string): void {
    if (kind === 'C' || kind === 'G') this.#start(clipped(text.trim()), kind === 'G')
    else if (kind === 'D') this.#finish(Number(text))
    else if (kind === 'M') this.#restore(text)
    else if (kind === 'P' && text !== this.cwd && text.length <= MAX_TEXT) {
      this.cwd = text
      this.#changed()
    }
  }

  #start(text: string, guessed: boolean): void {
    // bash reports each command of a pasted block, and only the last one's end.
    if (this.running) return
    const { normal } = this.#emulator.buffer
    const cursor = normal.baseY + normal.cursorY
    let row = cursor
    let lines = guessed ? 1 : text.split('\n').length
    // The line above may fill the whole scrollback.
    const top = Math.max(0, cursor - lines - Math.ceil((2 * MAX_TEXT) / this.#emulator.cols))
    for (; lines > 0 && row > top; lines--) {
      do row--
      while (row > top && normal.getLine(row)?.isWrapped)
    }
    const shown = guessed ? textOf(normal, row, cursor).slice(-MAX_TEXT) : text
    this.running = {
      text: text && shown.endsWith(text) ? text : shown,
      cwd: this.cwd,
      typed: this.#mark(row),
      start: this.#mark(cursor),
    }
    this.#add(this.running)
  }

  #finish(exitCode: number): void {
    const command = this.running
    if (!command || !Number.isInteger(exitCode)) return
    const { normal } = this.#emulator.buffer
    Object.assign(command, { exitCode, end: this.#mark(normal.baseY + normal.cursorY), ragged: normal.cursorX > 0 })
    this.running = undefined
    this.#changed(command)
  }

  #restore(json: string): void {
    try {
      const { cwd, commands } = JSON.parse(json) as { cwd: unknown; commands: Saved[] }
      this.cwd = clipped(cwd)
      this.running = undefined
      for (const saved of commands.slice(-MAX_COMMANDS)) {
        const [text, folder] = [clipped(saved.text), clipped(saved.cwd)]
        const [typed, start, end] = saved.rows.slice(0, 3).map((row) => this.#mark(row))
        const command: Command = { text, cwd: folder, typed, start, end }
        if (Number.isInteger(saved.exitCode))
          Object.assign(command, { exitCode: saved.exitCode, ragged: !!saved.ragged })
        if (saved.running) this.running = command
        this.#add(command)
      }
      this.#changed()
    } catch {
      // Any program can print this report. A malformed one is ignored, like any unknown sequence.
    }
  }

  #add(command: Command): void {
    const gone = (old: Command | undefined): boolean => !!old && rowOf(old.end ?? old.start) < 0
    while (this.all.length >= MAX_COMMANDS || gone(this.all[0])) this.#dropOldest()
    this.all.push(command)
    this.#changed(command)
  }

  #dropOldest(): void {
    const command = this.all.shift()
    for (const marker of [command?.typed, command?.start, command?.end]) marker?.dispose()
  }

  #mark(row: number): IMarker | undefined {
    const { active } = this.#emulator.buffer
    if (active.type !== 'normal' || !Number.isInteger(row) || row < 0 || row >= active.length) return undefined
    return this.#emulator.registerMarker(row - active.baseY - active.cursorY)
  }
}
