/** One chat's REPL: it has a kernel while it is in use, and snapshots otherwise. Changes of kernel take turns. */
import type { Permission } from '../../dsh/ports/host/chats.ts'
import type { Cell, CellResult, PastCell } from '../../dsh/ports/host/code-runner.ts'
import { messageOf } from '../../platform/failure.ts'
import type { ReplView, Variable } from '../protocol.ts'
import { MB } from '../settings.ts'
import type { CellError } from './kernel-types.ts'
import { changedEnvironment, launch, rightsOf, type Live } from './launch.ts'
import { Notices } from './notices.ts'
import type { Services } from './services.ts'

const WIDTH: Record<Permission, number> = { 'read-only': 0, 'workspace-write': 1, 'danger-full-access': 2 }

/** The longest that a kernel with rights the chat no longer has may take to save. */
const OLD_RIGHTS_MS = 3000

const lines = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n')

function explain({ kind, message, repair }: CellError, cell: Cell): NonNullable<CellResult['error']> {
  const call = repair && cell.spellEdit({ edits: [repair], expected_target_call_seq: cell.seq })
  return {
    kind: kind === 'syntax' ? 'exception' : kind,
    message: lines(
      message,
      call && `If that is the only mistake, this adds the closing token and runs the cell:\n${call}`,
    ),
  }
}

export class ChatRepl {
  readonly #services: Services
  readonly #chat: string
  readonly #notices = new Notices()
  #turn: Promise<unknown>
  #live?: Live
  /** Ends the running cell or the restore in progress. Its reason is a sentence for the model. */
  #stop = new AbortController()
  #cells = 0
  #listing: Variable[] = []
  #idle?: NodeJS.Timeout

  /** Nothing happens until `ready` settles. */
  constructor(services: Services, chat: string, ready: Promise<unknown>) {
    this.#services = services
    this.#chat = chat
    this.#turn = ready.catch(services.report)
  }

  get awake(): boolean {
    return this.#live?.kernel.alive ?? false
  }

  get busy(): boolean {
    return this.#cells > 0
  }

  async wake(): Promise<void> {
    await this.#inTurn(() => this.#kernel())
  }

  async run(cell: Cell): Promise<CellResult> {
    const { timeoutSeconds, totalSeconds, outputChars } = this.#services.settings()
    const limits = { timeMs: timeoutSeconds * 1000, wallMs: totalSeconds * 1000, outputChars }
    const onStop = (): void => this.#stop.abort('')
    cell.signal.addEventListener('abort', onStop)
    this.#cells++
    return this.#inTurn(async (): Promise<CellResult> => {
      try {
        if (cell.signal.aborted) onStop()
        const { signal } = this.#stop
        const live = await this.#kernel()
        const env = await changedEnvironment(this.#services, this.#chat, live)
        signal.throwIfAborted()
        const past = live.used ? undefined : this.#pastCells()
        const notice = past && this.#greet(live, past, cell.seq)
        this.#services.changed(this.#chat)
        await live.keeper.beforeCell()
        const result = await live.kernel.run({ ...cell, number: past && past.length + 1, env, limits, signal })
        const output = lines(notice, ...result.logs, result.value)
        if (!result.died) live.keeper.afterCell(cell.seq + 1)
        const aftermath = result.died && (await this.#bury(cell.seq))
        if (!result.error) return { output: lines(output, aftermath) }
        const { kind, message } = explain(result.error, cell)
        return { output, error: { kind, message: lines(message, signal.reason as string | undefined, aftermath) } }
      } catch (error) {
        const kind = this.#stop.signal.aborted ? 'abort' : 'exception'
        return { output: '', error: { kind, message: `The cell did not run. ${messageOf(error)}`.trim() } }
      } finally {
        this.#cells--
        cell.signal.removeEventListener('abort', onStop)
      }
    })
  }

  interrupt(): void {
    this.#stop.abort('The user interrupted it.')
    if (!this.busy) this.#live?.kernel.interrupt()
  }

  /** Narrower rights replace the kernel now, or its timers would keep the old ones. Wider ones wait for the next cell. */
  async permissionChanged(permission: Permission): Promise<void> {
    const tooWide = (): boolean => WIDTH[permission] < WIDTH[this.#live?.permission ?? 'read-only']
    if (!this.#live || tooWide()) this.#stop.abort(`The chat's permission changed to ${permission}.`)
    const overdue = setTimeout(() => tooWide() && void this.#live?.kernel.dispose(), OLD_RIGHTS_MS)
    await this.#inTurn(async () => {
      if (tooWide()) await this.#retire("was replaced because the chat's permission changed")
    }).finally(() => clearTimeout(overdue))
  }

  /** Resolves when the state as of the last finished cell is on disk. It never waits for a running cell. */
  async save(): Promise<void> {
    await (this.busy ? this.#live?.keeper.save() : this.#inTurn(async () => this.#live?.keeper.save()))
  }

  /** Saves and stops the kernel once the running cell has ended. If it cannot be saved it stays, and this rejects. */
  sleep(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#live?.keeper.saveFinally()
      await this.#drop()
    })
  }

  /** Like `sleep`, but the kernel stops in any case. */
  close(): Promise<void> {
    if (!this.busy) this.#stop.abort('')
    return this.#inTurn(() => this.#retire())
  }

  /** Ends the kernel and lets `store` add the snapshot that the next one starts from. */
  replace<T>(why: string, store: () => Promise<T>): Promise<T> {
    this.#stop.abort(why)
    return this.#inTurn(async () => {
      await this.#retire()
      return store()
    })
  }

  async turnEnded(): Promise<void> {
    this.#live?.keeper.turnEnded()
    await this.#inTurn(async () => {
      // It was started in case the model wrote a cell.
      if (this.#live && !this.#live.used && !this.#live.recovery.entry?.bytes) await this.#drop()
    })
  }

  async view(): Promise<ReplView> {
    const { settings, snapshots } = this.#services
    // A busy kernel may take seconds to answer, and the user should see at once that it is busy.
    if (this.#live?.kernel.alive && (!this.busy || this.#listing.length === 0)) {
      this.#listing = (await this.#live.kernel.variables({ maxBytes: settings().snapshotMb * MB })) ?? this.#listing
    }
    if (this.awake || this.busy) return { state: this.busy ? 'running' : 'idle', variables: this.#listing }
    const entry = (await snapshots.list(this.#chat)).at(-1)
    return entry?.bytes ? { state: 'asleep', savedAt: entry.savedAt, bytes: entry.bytes } : { state: 'empty' }
  }

  restartIdleTimer(): void {
    const { chats, settings, report } = this.#services
    clearTimeout(this.#idle)
    if (!this.#live) return
    this.#idle = setTimeout(() => {
      // The end of the turn starts the timer again.
      if (!this.busy && !chats.isRunning(this.#chat)) this.sleep().catch(report)
    }, settings().idleSeconds * 1000).unref()
  }

  #inTurn<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(() => {
      this.#stop = new AbortController()
      return job()
    })
    const after = (): void => {
      this.restartIdleTimer()
      this.#services.changed(this.#chat)
    }
    this.#turn = result.then(after, after)
    return result
  }

  /** The kernel, replaced first if it has died or its rights are not the chat's. */
  async #kernel(): Promise<Live> {
    const rights = rightsOf(this.#services.sandbox.confinementOf(this.#chat))
    const old = this.#live
    if (old?.kernel.alive && old.rights === rights) return old
    if (old)
      await this.#retire(
        old.kernel.alive ? "was replaced because the chat's permission or folder changed" : await old.kernel.exited,
      )
    const live = (this.#live = await launch(this.#services, this.#chat, this.#stop.signal))
    void live.kernel.exited.then(() => this.#services.changed(this.#chat))
    return live
  }

  #pastCells(): PastCell[] {
    return this.#services.log.cellsOf(this.#chat).filter(({ ran }) => ran)
  }

  #greet(live: Live, past: PastCell[], seq: number): string | undefined {
    live.used = true
    if (past.length > 0) this.#services.recovered(this.#chat)
    return this.#notices.recovered(live.recovery, past, this.#services.desks.peek(this.#chat)?.inherited ?? 0, seq)
  }

  /** The next kernel starts while the model reads this, so a Stop does not wait for a restore. */
  async #bury(seq: number): Promise<string> {
    await this.#retire()
    const entry = (await this.#services.snapshots.list(this.#chat)).at(-1)
    return this.#notices.died(entry, this.#pastCells(), seq)
  }

  async #retire(cause?: string): Promise<void> {
    if (this.#live?.used) this.#notices.cause = cause
    await this.#live?.keeper.saveFinally().catch(this.#services.report)
    await this.#drop()
  }

  async #drop(): Promise<void> {
    await this.#live?.kernel.dispose()
    this.#live = undefined
    this.#listing = []
  }
}
