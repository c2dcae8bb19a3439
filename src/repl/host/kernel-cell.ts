// The host's side of one running cell: its clocks, its tool calls, and the wording of its result.
import { messageOf } from '../../platform/failure.ts'
import type { Done, KernelMessage, Request } from '../kernel-protocol.ts'
import { listed, trim } from '../kernel-text.ts'
import { Printed } from './kernel-output.ts'
import type { Cell, CellError, CellResult } from './kernel-types.ts'

export type Stop = Pick<CellError, 'kind' | 'message'>
type Call = Extract<KernelMessage, { type: 'call' }>

export const STOPPED: Stop = { kind: 'abort', message: 'The cell was stopped.' }

const MAX_OPEN_CALLS = 100_000
const LISTED_CALLS = 8
const LISTED_NAMES = 40
const ARGUMENT_CHARS = 100
const MAX_TIMER_MS = 2 ** 31 - 1

/** The shortest whole ending of the cell that occurs only once, with the token added. */
function repairOf(code: string, { at, text }: NonNullable<Done['closing']>): CellError['repair'] {
  const end = code.trimEnd().length
  if (at > end) return undefined
  let start = Math.max(0, at - 12)
  while (start > 0 && (code.indexOf(code.slice(start, end)) !== start || !code.slice(start, end).isWellFormed())) {
    start = Math.max(0, start - (end - start) - 1)
  }
  return { old_string: code.slice(start, end), new_string: code.slice(start, at) + text + code.slice(at, end) }
}

export class RunningCell {
  readonly printed: Printed
  /** Why the host ended it. */
  stop: Stop | undefined
  private readonly cell: Cell
  private readonly onLimit: (stop: Stop) => void
  private readonly calls: string[] = []
  private callCount = 0
  private openCalls = 0
  private isOver = false
  private timeLeft: number
  private clockStarted = 0
  private clock: NodeJS.Timeout | undefined
  private wallClock: NodeJS.Timeout | undefined

  constructor(cell: Cell, onLimit: (stop: Stop) => void) {
    this.cell = cell
    this.onLimit = onLimit
    this.printed = new Printed(cell.limits.outputChars)
    this.timeLeft = cell.limits.timeMs
  }

  start(): void {
    const { wallMs } = this.cell.limits
    if (wallMs !== undefined) this.wallClock = this.timeOut(wallMs, `${wallMs / 1000} s, tool calls included`)
    this.resumeClock()
  }

  end(): void {
    this.isOver = true
    clearTimeout(this.clock)
    clearTimeout(this.wallClock)
  }

  async call({ call, name, args }: Call, send: (reply: Request) => void): Promise<void> {
    if (this.isOver || this.stop) return
    if (!this.cell.tools.some((tool) => tool.name === name)) {
      return send({ type: 'reply', call, error: `No tool is named "${name}".` })
    }
    if (this.openCalls >= MAX_OPEN_CALLS)
      return send({ type: 'reply', call, error: 'Too many tool calls are open at once.' })
    if (this.openCalls++ === 0) this.pauseClock()
    try {
      if (this.callCount++ < LISTED_CALLS) {
        const json = JSON.stringify(args)
        this.calls.push(
          `${name}(${json.length > ARGUMENT_CHARS ? `${json.slice(0, ARGUMENT_CHARS).toWellFormed()}…` : json})`,
        )
      }
      const value = await this.cell.callTool(name, args)
      if (!this.isOver && !this.stop) send({ type: 'reply', call, value })
    } catch (error) {
      if (!this.isOver && !this.stop) send({ type: 'reply', call, error: messageOf(error) })
    } finally {
      if (--this.openCalls === 0 && !this.isOver) this.resumeClock()
    }
  }

  /** `ending` is the kernel's answer or, when it died, the reason. */
  result(number: number, ending: Done | string, earlier: string): CellResult {
    const { outputChars } = this.cell.limits
    const done = typeof ending === 'string' ? undefined : ending
    const error = this.errorOf(ending)
    const printedChars = this.printed.text().length
    const isShown = done?.value !== undefined && !error && !(done.implicit && printedChars > 0)
    // Each gets half of the limit, and what the other leaves. The slack is for a note of the kernel's own trimming.
    const valueChars = outputChars - Math.min(printedChars, outputChars / 2)
    const value = isShown ? done.value : undefined
    const shown = value !== undefined && value.length > valueChars + 100 ? trim(value, valueChars) : value
    const printed = this.printed.text(Math.max(outputChars / 2, outputChars - (shown ?? error?.message ?? '').length))
    const logs = [earlier && `[Printed since the last cell]\n${earlier}\n[This cell]`, printed, ...(done?.notes ?? [])]
    return {
      cell: number,
      logs: logs.filter(Boolean),
      ...(shown !== undefined && { value: shown }),
      ...(error && { error }),
      died: !done,
    }
  }

  private errorOf(ending: Done | string): CellError | undefined {
    const repeated = this.callCount > 0 ? [this.describeCalls()] : []
    if (typeof ending === 'string') {
      const cause = [this.stop?.message, `The REPL's process ${ending}.`].filter(Boolean).join(' ')
      return { kind: this.stop?.kind ?? 'crash', message: [cause, ...repeated].join('\n') }
    }
    const { error, stopped, rejected, closing, kept = [], unset = [] } = ending
    if (error === undefined && !stopped) return undefined
    const cause = trim(error ?? '', this.cell.limits.outputChars + 2000)
    if (rejected) {
      const repair = closing && repairOf(this.cell.code, closing)
      return { kind: 'syntax', message: `${cause}\nNothing ran.`, ...(repair && { repair }) }
    }
    const stop = stopped ? (this.stop ?? STOPPED) : undefined
    const lines = [
      stop ? `${stop.message} Earlier variables are kept.` : cause,
      ...(kept.length > 0 ? [`Initialised and kept: ${listed(kept, LISTED_NAMES)}.`] : []),
      ...(unset.length > 0 ? [`Not initialised: ${listed(unset, LISTED_NAMES)}.`] : []),
    ]
    return { kind: stop?.kind ?? 'exception', message: [...lines, ...repeated].join('\n') }
  }

  private describeCalls(): string {
    const more = this.callCount > this.calls.length ? ` and ${this.callCount - this.calls.length} more` : ''
    return `A rerun would repeat these tool calls: ${this.calls.join(', ')}${more}.`
  }

  private timeOut(ms: number, limit: string): NodeJS.Timeout {
    const stop: Stop = { kind: 'timeout', message: `The cell reached its time limit of ${limit}.` }
    return setTimeout(() => this.onLimit(stop), Math.min(Math.max(ms, 0), MAX_TIMER_MS))
  }

  private resumeClock(): void {
    this.clockStarted = performance.now()
    this.clock = this.timeOut(this.timeLeft, `${this.cell.limits.timeMs / 1000} s`)
  }

  private pauseClock(): void {
    clearTimeout(this.clock)
    this.timeLeft -= performance.now() - this.clockStarted
  }
}
