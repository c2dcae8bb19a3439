/** One tab's xterm in this page. It mirrors the host's screen and outlives the pane that shows it. */
import { FitAddon } from '@xterm/addon-fit'
import { Terminal } from '@xterm/xterm'
import { atom } from 'nanostores'
import { page } from '../../platform/client/page.ts'
import { EMULATOR_OPTIONS, parseNow, prepare } from '../emulator.ts'
import { MAX_SIZE } from '../limits.ts'
import type { Size, TabInfo } from '../protocol.ts'
import { copy, paste } from './clipboard.ts'
import { Connection } from './connection.ts'
import { addLinks } from './links.ts'
import { accelerate, lookOf, optionsFor, settings } from './look.ts'
import { Marks } from './marks.ts'
import { showCommandMenu, showTextMenu } from './menus.tsx'
import { passesKey } from './keys.ts'
import { Redraws } from './redraws.ts'
import { remote, views } from './state.ts'
import { t } from './text.ts'
import type { TabTarget } from './types.ts'

const encoder = new TextEncoder()
const clamp = (value: number, most: number): number => Math.max(2, Math.min(value, most))

export class View {
  readonly chat: string
  readonly id: string
  readonly terminal = new Terminal({ ...EMULATOR_OPTIONS, lineHeight: 1.2, macOptionClickForcesSelection: true })
  readonly marks = new Marks(this.terminal, (command, dot) => showCommandMenu(this, command, dot))
  readonly connection: Connection
  /** Zero while the find bar is closed. Each step up gives it the focus. */
  readonly finding = atom(0)
  /** Absent until the host has the tab. */
  tab: TabInfo | undefined
  /** The `xterm` property is for tests and the console. */
  readonly #element = Object.assign(document.createElement('div'), { className: 'dd-term', xterm: this.terminal })
  readonly #fit = new FitAddon()
  readonly #redraws = new Redraws(this.terminal)
  #shown: AbortController | undefined
  #drawing: { renderer: string; until: AbortController } | undefined
  #opening: Promise<void> | undefined
  #look = ''
  #parsing = false
  #written = false

  constructor(chat: string, id: string) {
    this.chat = chat
    this.id = id
    const { terminal } = this
    prepare(terminal)
    terminal.loadAddon(this.#fit)
    this.connection = new Connection(chat, id, {
      output: (bytes, size) => this.#output(bytes, size),
      resize: ({ cols, rows }) => terminal.resize(cols, rows),
    })
    // Whatever xterm sends while it parses is the answer to a query, and the host has given that already.
    terminal.onData((text) => {
      if (this.#parsing) return
      this.#redraws.hurry()
      this.connection.type(encoder.encode(text))
    })
    terminal.onBinary((text) => this.connection.type(Uint8Array.from(text, (char) => char.charCodeAt(0))))
    terminal.attachCustomKeyEventHandler((event) => passesKey(event, this))
    addLinks(this)
  }

  get target(): TabTarget | undefined {
    return this.tab && { chat: this.chat, tab: this.tab }
  }

  get isShown(): boolean {
    return this.#shown !== undefined
  }

  /** How many cells its pane holds. */
  get room(): Size {
    const { cols, rows } = this.#fit.proposeDimensions() ?? this.terminal
    return {
      cols: clamp(cols || this.terminal.cols, MAX_SIZE.cols),
      rows: clamp(rows || this.terminal.rows, MAX_SIZE.rows),
    }
  }

  /** Starts the tab's shell, once, at the size of its pane. */
  open(beside: string | undefined): Promise<void> {
    if (this.#opening) return this.#opening
    const { chat, id, room: size } = this
    this.#opening = remote
      .call('open', { chat, id, size, beside, look: lookOf(this.terminal) })
      .then(() => this.connection.start())
    // While the shell starts, and not when its first screen is waiting.
    this.terminal.resize(size.cols, size.rows)
    return this.#opening
  }

  follow(tab: TabInfo): void {
    this.tab = tab
    this.connection.start()
  }

  show(seat: HTMLElement): void {
    const { signal } = (this.#shown = new AbortController())
    // The handshake runs while xterm lays itself out.
    this.connection.connect()
    seat.append(this.#element)
    this.#restyle()
    if (!this.terminal.element) this.terminal.open(this.#element)
    this.#listen(signal)
    this.#announce()
  }

  hide(): void {
    this.#shown?.abort()
    // A page has few WebGL contexts.
    this.#drawing?.until.abort()
    this.#shown = this.#drawing = undefined
    this.#element.remove()
    this.#announce()
  }

  dispose(): void {
    this.hide()
    this.connection.close()
    this.#redraws.cancel()
    this.terminal.dispose()
    views.delete(this.id)
  }

  #output(bytes: Uint8Array, size: Size | undefined): void {
    this.#parsing = true
    try {
      if (size) {
        if (this.#written) parseNow(this.terminal, '\x1bc')
        this.#written = true
        this.terminal.resize(size.cols, size.rows)
      }
      this.#redraws.around(size ? 0 : bytes.length, () => parseNow(this.terminal, bytes))
    } finally {
      this.#parsing = false
    }
  }

  /** The host sends nothing to a hidden view, so it can never slow the program. */
  #announce(): void {
    const visible = this.#shown && !document.hidden
    this.connection.announce(
      visible ? { type: 'show', room: this.room, look: lookOf(this.terminal) } : { type: 'hide' },
    )
  }

  #restyle(): void {
    const seat = this.#element.parentElement
    if (!seat) return
    Object.assign(Terminal.strings, { promptLabel: t('input'), tooMuchOutput: t('tooMuchOutput') })
    this.terminal.textarea?.setAttribute('aria-label', t('input'))
    const options = optionsFor(seat)
    if (JSON.stringify(options) !== this.#look) this.terminal.options = options
    this.#look = JSON.stringify(options)
    this.#element.style.background = options.theme.background
    const { renderer } = settings.get()
    if (renderer === this.#drawing?.renderer) return
    this.#drawing?.until.abort()
    const until = new AbortController()
    this.#drawing = { renderer, until }
    // Asking for a WebGL context can take longer than showing the prompt.
    setTimeout(() => {
      if (until.signal.aborted) return
      accelerate(this.terminal, until.signal).then(
        () => this.#announce(),
        () => {},
      )
    }, 200)
  }

  #listen(signal: AbortSignal): void {
    const { terminal } = this
    const options = { capture: true, signal }
    // DSH applies its theme after it announces it.
    const restyle = (): void =>
      void requestAnimationFrame(() => {
        this.#restyle()
        this.#announce()
      })
    const sizes = new ResizeObserver(() => this.#announce())
    sizes.observe(this.#element)
    const stops = [settings, page.look.dark, page.look.language].map((source) => source.listen(restyle))
    signal.addEventListener('abort', () => [() => sizes.disconnect(), ...stops].forEach((stop) => stop()))
    document.addEventListener('visibilitychange', () => this.#announce(), options)

    const claim = (event: Event): void => {
      event.preventDefault()
      event.stopPropagation()
    }
    const onPaste = (event: ClipboardEvent): void => {
      claim(event)
      paste(terminal, event.clipboardData?.getData('text/plain') ?? '')
    }
    const onMenu = (event: MouseEvent): void => {
      claim(event)
      // A program that follows the mouse has the right button too, unless Shift is held.
      if (terminal.modes.mouseTrackingMode === 'none' || event.shiftKey) showTextMenu(this, event)
    }
    const onRelease = (): void => {
      if (settings.get().copyOnSelect && terminal.hasSelection()) void copy(terminal.getSelection())
    }
    const onPress = ({ button }: MouseEvent): void => {
      if (button === 0) addEventListener('mouseup', onRelease, { once: true, signal })
    }
    this.#element.addEventListener('paste', onPaste, options)
    this.#element.addEventListener('contextmenu', onMenu, options)
    terminal.element?.querySelector<HTMLElement>('.xterm-screen')?.addEventListener('mousedown', onPress, { signal })
  }
}
