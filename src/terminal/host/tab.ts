/** One terminal: its program, its screen, its viewers and its stored history. It outlives any one shell. */
import type { Pty, PtyExit, PtySignal } from '../../dsh/ports/host/pty.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import { isInside } from '../../platform/host/safe-write.ts'
import { createRegistry } from '../../platform/registry.ts'
import { MAX_INPUT_BYTES } from '../limits.ts'
import type { Look, Size, TabInfo } from '../protocol.ts'
import type { Histories, History, SavedTab } from './archive.ts'
import { Autosave } from './autosave.ts'
import { inputTooLarge, noTab, notRunning, shellInForeground } from './failures.ts'
import { Framer } from './framer.ts'
import type { Launcher, Request } from './launcher.ts'
import { folderOf } from './processes.ts'
import type { Screen } from './screen.ts'
import { giveBack } from './spares.ts'
import { Tail } from './tail.ts'
import type { TerminalTab } from './types.ts'
import { Viewers } from './viewers.ts'

const TAIL_BYTES = 1024 * 1024
const DEFAULT_SIZE = { cols: 120, rows: 24 }
const NEW_SHELL = { en: 'History restored. This is a new shell.', zh: '历史记录已恢复，这是一个新的 Shell。' }

export interface TabNeeds {
  launch: Launcher
  histories: Histories
  /** Records that the tab works in a folder, until the result is called. */
  use(folder: string, chat: string): () => void
  changed(tab: Tab): void
  removed(tab: Tab, ending: Promise<void>): void
  report: (error: unknown) => void
}

export class Tab implements TerminalTab {
  info: TabInfo
  exited: Promise<PtyExit> = Promise.resolve({ exitCode: null, signal: null })
  look: Look | undefined
  readonly viewers = new Viewers({
    snapshot: () => this.#screen && { ...this.#screen.size, bytes: this.#screen.snapshot() },
    fit: (size) => this.resize(size),
    hold: (held) => (held ? this.#pty?.pause() : this.#pty?.resume()),
  })
  readonly #needs: TabNeeds
  readonly #autosave: Autosave
  readonly #watchers = createRegistry<(output: string) => void>()
  #screen: Screen | undefined
  #pty: Pty | undefined
  #tail: Tail | undefined
  #folder: string | undefined
  #leaveFolder: (() => void) | undefined
  #closed = false
  #turn: Promise<unknown> = Promise.resolve()

  constructor(saved: SavedTab, chat: string | undefined, needs: TabNeeds) {
    this.info = { ...saved, chat, outside: false, status: { kind: 'stopped' }, restored: false }
    this.#needs = needs
    this.#autosave = new Autosave(() => this.#save(), needs.report)
  }

  /** The command that the shell says it is running. */
  get command(): string | undefined {
    return this.#screen?.commands.running?.text
  }

  /** Starts a program below whatever history the tab has. Does nothing if one is running. */
  start(request: Request, size: Size | undefined): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#closed) throw noTab(this.info.id)
      if (this.#pty) return
      const [plan, screen] = await Promise.all([
        this.#needs.launch({ ...request, chat: this.info.chat }),
        this.#newScreen(),
      ])
      const restored = screen.text() !== ''
      screen.resize(size ?? screen.size)
      if (restored) screen.write(`\r\n\x1b[0;2m── ${NEW_SHELL[this.look?.language ?? 'en']} ──\x1b[m\r\n`)
      const framer = new Framer((frame) => this.#output(frame))
      const pty = await plan.spawn(screen.size, (bytes) => framer.push(bytes))
      screen.commands.cwd = ''
      this.#screen?.dispose()
      this.#screen = screen
      this.#pty = pty
      this.#folder = plan.folder
      this.#tail ??= new Tail(TAIL_BYTES)
      const task = plan.isShell ? undefined : true
      this.exited = pty.exited.then((exit) => {
        framer.end()
        this.#pty = undefined
        this.update({ status: { kind: 'exited', ...exit } })
        return exit
      })
      this.update({ status: { kind: 'running' }, pid: pty.pid, shell: plan.program, task, cwd: plan.cwd, restored })
      this.viewers.redraw()
    })
  }

  update(change: Partial<TabInfo>): void {
    const info = { ...this.info, ...change }
    this.info = { ...info, outside: this.#folder !== undefined && !isInside(this.#folder, info.cwd) }
    this.#leaveFolder?.()
    this.#leaveFolder = this.#pty && this.#needs.use(info.cwd, info.chat ?? '')
    if (!this.#closed) this.#needs.changed(this)
  }

  /** Where DSH can move a chat into its worktree, a running shell stays behind. */
  chatMoved(folder: string | undefined): void {
    if (folder === this.#folder || !this.#pty) return
    this.#folder = folder
    this.update({})
  }

  async text(): Promise<string> {
    return (this.#screen ?? (await this.#newScreen())).text()
  }

  read(): string {
    return this.#tail?.take() ?? ''
  }

  watch(scope: Scope, listener: (output: string) => void): void {
    this.#watchers.add(scope, listener)
  }

  write(input: string | Buffer): void {
    if (Buffer.byteLength(input) > MAX_INPUT_BYTES) throw inputTooLarge()
    this.#running().write(Buffer.from(input))
  }

  resize(size: Size): void {
    const screen = this.#screen
    if (!screen || (screen.size.cols === size.cols && screen.size.rows === size.rows)) return
    screen.resize(size)
    this.#pty?.resize(size.cols, size.rows)
    this.viewers.broadcast({ type: 'resize', ...size })
  }

  /** Whether something other than the shell has the terminal. */
  async hasForegroundJob(): Promise<boolean> {
    const group = await this.#pty?.foreground()
    return group !== undefined && group !== this.info.pid
  }

  async signal(signal: PtySignal): Promise<number> {
    const pty = this.#running()
    if (signal === 'SIGKILL' && !this.info.task && !(await this.hasForegroundJob())) throw shellInForeground()
    return pty.signal(signal)
  }

  terminate(): Promise<void> {
    return this.#inTurn(() => this.#end())
  }

  /** Ends the program and keeps only what is stored. */
  stop(): Promise<void> {
    return this.#inTurn(async () => {
      // Saved first as well: the host may be on its way out, and the folder can be read only from a living shell.
      await this.#autosave.flush().catch(this.#needs.report)
      await this.#end()
      await this.#autosave.flush()
      this.#dropScreen()
      this.update({ status: { kind: 'stopped' } })
    })
  }

  close(): Promise<void> {
    this.#closed = true
    this.viewers.dismiss()
    const ending = this.#inTurn(async () => {
      await this.#autosave.cancel()
      await Promise.all([this.#needs.histories.delete(this.info.id), this.#end()])
      this.#dropScreen()
    })
    this.#needs.removed(this, ending)
    return ending
  }

  #inTurn(job: () => Promise<void>): Promise<void> {
    return (this.#turn = this.#turn.then(job, job))
  }

  #running(): Pty {
    if (!this.#pty) throw notRunning()
    return this.#pty
  }

  async #end(): Promise<void> {
    await this.#pty?.terminate()
    await this.exited
  }

  #dropScreen(): void {
    this.#screen?.dispose()
    this.#screen = this.#tail = undefined
  }

  /** A screen with the tab's history and none of the modes that its last program left on. */
  async #newScreen(): Promise<Screen> {
    const [{ Screen }, history] = await Promise.all([
      import('./screen.ts'),
      this.#history() ?? this.#needs.histories.get(this.info.id),
    ])
    const screen = new Screen(history ?? DEFAULT_SIZE, {
      reply: (text) => this.#pty?.write(Buffer.from(text)),
      colours: () => this.look?.colours,
      moved: (cwd) => {
        if (screen === this.#screen && cwd !== this.info.cwd) this.update({ cwd })
      },
    })
    if (history) screen.write(history.screen)
    return screen
  }

  #history(): History | undefined {
    return this.#screen && { ...this.#screen.size, screen: this.#screen.history() }
  }

  /** Viewers get a frame first, so that their parsing and ours overlap. */
  #output(frame: Buffer): void {
    this.viewers.broadcast(frame)
    this.#guarded(() => this.#screen?.write(frame))
    this.#tail?.push(frame)
    if (this.info.chat !== undefined && !this.#closed) this.#autosave.touch()
    let text: string | undefined
    for (const watcher of this.#watchers.get()) this.#guarded(() => watcher((text ??= frame.toString())))
  }

  /** An error in a stream's listener would end DSH. */
  #guarded(job: () => void): void {
    try {
      job()
    } catch (error) {
      this.#needs.report(error)
    }
  }

  async #save(): Promise<number> {
    const history = this.#history()
    const unreported = this.#pty && !this.#screen?.commands.cwd && (await folderOf(this.#pty.pid))
    if (unreported && unreported !== this.info.cwd) this.update({ cwd: unreported })
    if (!history) return 0
    await this.#needs.histories.put(this.info.id, history)
    giveBack(history.screen)
    return history.screen.length
  }
}
