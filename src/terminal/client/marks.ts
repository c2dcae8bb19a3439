/** The dot beside each command, and stepping from one command to the next. */
import type { IDecoration, Terminal } from '@xterm/xterm'
import { atom } from 'nanostores'
import { Commands, type Command } from '../commands.ts'
import { t } from './text.ts'

export function describe({ text: command, exitCode }: Command): string {
  if (exitCode === undefined) return t('unfinished', { command })
  return exitCode === 0 ? t('succeeded', { command }) : t('failed', { command, status: exitCode })
}

export class Marks {
  readonly commands: Commands
  /** The newest command, if it failed. */
  readonly failed = atom<Command | undefined>(undefined)
  readonly #terminal: Terminal
  readonly #dots = new WeakMap<Command, IDecoration | undefined>()
  readonly #open: (command: Command, dot: Element) => void
  #stepped: Command | undefined

  constructor(terminal: Terminal, open: (command: Command, dot: Element) => void) {
    this.#terminal = terminal
    this.#open = open
    this.commands = new Commands(terminal, (command) => command && this.#changed(command))
  }

  /** The command that the keyboard has stepped to, or else the newest. */
  get current(): Command | undefined {
    return this.#stepped ?? this.commands.all.at(-1)
  }

  /** The command that printed a row. */
  at(row: number): Command | undefined {
    return this.commands.all.findLast(({ start, end }) => (start?.line ?? -1) <= row && row <= (end?.line ?? Infinity))
  }

  step(by: 1 | -1): void {
    const shown = this.commands.all.filter(({ typed }) => typed && !typed.isDisposed)
    const from = this.#stepped ? shown.indexOf(this.#stepped) : -1
    this.#stepTo(shown[Math.max((from < 0 ? shown.length : from) + by, 0)])
    if (this.#stepped?.typed) this.#terminal.scrollToLine(this.#stepped.typed.line)
    else this.#terminal.scrollToBottom()
  }

  #stepTo(command: Command | undefined): void {
    const before = this.#stepped
    this.#stepped = command
    for (const each of [before, command]) if (each) this.#paint(each)
  }

  #changed(command: Command): void {
    this.failed.set(command.exitCode ? command : undefined)
    if (!this.#dots.has(command) && command.typed) {
      const dot = this.#terminal.registerDecoration({ marker: command.typed })
      this.#dots.set(command, dot)
      dot?.onRender(() => this.#paint(command))
    }
    this.#stepTo(undefined)
    this.#paint(command)
  }

  #paint(command: Command): void {
    const element = this.#dots.get(command)?.element
    if (!element) return
    element.classList.add('dd-term-mark')
    element.dataset.outcome = command.exitCode === undefined ? 'none' : command.exitCode ? 'failed' : 'ok'
    element.role = 'button'
    element.ariaCurrent = command === this.#stepped ? 'true' : null
    element.title = element.ariaLabel = describe(command)
    element.onmousedown = (event) => event.stopPropagation()
    element.onclick = () => this.#open(command, element)
  }
}
