/**
 * Spares the page work that nobody could see. xterm updates its scrollbar and selection for every line that scrolls,
 * and draws every row twice a frame for text that is flying past.
 */
import type { Terminal } from '@xterm/xterm'

/** Output beyond this rate, 2 MB a second, is drawn once a period. */
const FLOOD = { bytes: 128 * 1024, ms: 64 }

interface Core {
  _viewport?: { _sync(): void }
  _selectionService?: { refresh(): void }
  _renderService?: { refreshRows(start: number, end: number): void }
}

/** Runs `job` with one of xterm's methods switched off, and tells whether it was wanted. */
function without<Owner extends object>(owner: Owner | undefined, name: keyof Owner, job: () => void): boolean {
  let wanted = false
  const method = owner?.[name]
  if (owner) Reflect.set(owner, name, () => (wanted = true))
  try {
    job()
  } finally {
    if (owner) Reflect.set(owner, name, method)
  }
  return wanted
}

export class Redraws {
  readonly #terminal: Terminal
  readonly #core: Core
  #periodEnd = 0
  #bytes = 0
  #due: ReturnType<typeof setTimeout> | undefined

  constructor(terminal: Terminal) {
    this.#terminal = terminal
    this.#core = (terminal as unknown as { _core: Core })._core
  }

  /** `parse` gives xterm this many bytes of live output. */
  around(bytes: number, parse: () => void): void {
    const { _viewport: viewport, _selectionService: selection, _renderService: renderer } = this.#core
    const now = performance.now()
    if (now >= this.#periodEnd) [this.#periodEnd, this.#bytes] = [now + FLOOD.ms, 0]
    // A full-screen program may be animating.
    const flooding = this.#bytes >= FLOOD.bytes && this.#terminal.buffer.active.type === 'normal'
    this.#bytes += bytes
    const scroll = (): void => {
      if (without(viewport, '_sync', parse)) viewport?._sync()
    }
    if (!flooding) return scroll()
    without(selection, 'refresh', () => without(renderer, 'refreshRows', scroll))
    this.#due ??= setTimeout(() => this.#draw(), this.#periodEnd - now)
  }

  /** The user pressed a key, and what answers it must not wait. */
  hurry(): void {
    this.#bytes = -FLOOD.bytes
  }

  cancel(): void {
    clearTimeout(this.#due)
  }

  #draw(): void {
    this.#due = undefined
    this.#terminal.refresh(0, this.#terminal.rows - 1)
    this.#core._selectionService?.refresh()
  }
}
