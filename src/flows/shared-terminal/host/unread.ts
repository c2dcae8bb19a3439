/**
 * A tab's output since an agent last looked, as plain text. A wait searches this and not the screen,
 * so that it is never answered by an earlier run, or by the echo of the command that it waits for.
 */

/** Output that piles up faster than it is searched loses its start. */
const MAX_PENDING = 2_000_000
/** How much searched text is kept, for a match that spans lines or arrives in parts. */
const CONTEXT = 16_000
/** A shorter line is too easily the end of real output. */
const MIN_ECHO = 4
/** OSC and other strings, CSI, any other escape, and control characters that move nothing to a new line. */
const INVISIBLE = /\x1b(?:[\]P_^][^\x07\x1b\n]*|\[[0-?]*[ -/]*[@-~]?|[ -/]*[0-~]?)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g

/** A carriage return inside a line stays: a progress bar's states are then lines of their own to a pattern. */
const plain = (raw: string): string =>
  raw
    .replace(INVISIBLE, '')
    .replace(/\r+/g, '\r')
    .replace(/\r?\n\r?|^\r/g, (found) => (found === '\r' ? '' : '\n'))
/** Line editors pad and break an echo where the row ends. */
const squeezed = (line: string): string => line.replace(/\s/g, '')

export class Unread {
  #pending = ''
  #searched = ''
  #echoes: string[] = []
  #midEcho = false
  /** Counts what has arrived, so that a reader can tell that nothing has. */
  version = 0

  push(raw: string): void {
    this.version++
    this.#pending += raw
    if (this.#pending.length > 2 * MAX_PENDING) this.#pending = this.#pending.slice(-MAX_PENDING)
  }

  /** Everything so far has been seen. `typed` is about to be echoed. */
  clear(typed = ''): void {
    this.#pending = this.#searched = ''
    this.#echoes = typed
      .split(/[\r\n]/)
      .slice(0, -1)
      .map(squeezed)
      .filter((line) => line.length >= MIN_ECHO)
    this.#midEcho = this.#echoes.length > 0
  }

  /** What has arrived since the last call, after the end of what came before. */
  next(): string {
    const lines = plain(this.#pending).split('\n')
    const unfinished = lines.pop() ?? ''
    this.#pending = this.#pending.slice(this.#pending.lastIndexOf('\n') + 1).slice(-CONTEXT)
    if (lines.length > 0) this.#midEcho = false
    const finished = lines.filter((line) => !this.#isEcho(line)).map((line) => `${line}\n`)
    const text = this.#searched + finished.join('')
    this.#searched = text.length > CONTEXT ? text.slice(text.indexOf('\n', text.length - CONTEXT) + 1) : text
    return this.#midEcho ? text : text + unfinished
  }

  #isEcho(line: string): boolean {
    const [echo] = this.#echoes
    return echo !== undefined && squeezed(line).endsWith(echo) && this.#echoes.shift() !== undefined
  }
}
