/** Follows one folder while turns run in it, and gives each change to the chat that it belongs to. */
import { stat } from 'node:fs/promises'
import PQueue from 'p-queue'
import { Failure, type Localized } from '../../platform/failure.ts'
import type { Turn } from '../protocol.ts'
import { CLOCK_TICK_MS, look, read, same, type Contents, type Reading, type State } from './contents.ts'
import type { Ledger, TurnRecord } from './ledger.ts'
import { Scanner, type Transition } from './scanner.ts'
import type { Tree } from './tree.ts'

/** Starting git costs the host a few milliseconds, so it waits until the next model request is on its way. */
const SCAN_DELAY_MS = 400
const MAX_PUT_OFF_MS = 400
/** With no list on screen and one agent at work, only the header's count waits for a scan. */
const MAX_UNWATCHED_PUT_OFF_MS = 4000
/** However large the tree, scans take at most a third of the time. */
const REST_FACTOR = 2

/** One agent's turn. A subagent's shares the `turn` of the agent that started it. */
export interface Run {
  ledger: Ledger
  turn: TurnRecord
  by: Turn['by']
  /** How many of its shells and cells are running. */
  running: number
  /** When one last started, if one has run since the last scan began. */
  ranAt?: number
  /** A shell of this turn may have left a job running. */
  usedShell?: boolean
  /** Its last scan comes a little after this. */
  endedAt?: number
}

interface Write {
  run: Run
  path: string
  before: Reading
  after: Reading
  at: number
  /** A shell may have changed the file just before, unseen so far. */
  afterShell: boolean
  /** How many baselines were complete when it began. A later one may already hold its result. */
  baselines: number
}

type Entry = Transition & { at: number; runs: Run[]; named: boolean }

export interface FolderNeeds {
  contents: Contents
  isStaging: (path: string) => boolean
  /** Undefined outside git. */
  tree(): Promise<Tree | undefined>
  changed(ledger: Ledger): void
  /** Whether a list of this folder is on screen. */
  watched(): boolean
  report: (error: unknown) => void
}

export class Folder {
  /** Unknown until the first baseline. */
  usesGit: boolean | undefined
  problem: Localized | undefined
  readonly scanner: Scanner
  readonly #path: string
  readonly #needs: FolderNeeds
  readonly #queue = new PQueue({ concurrency: 1 })
  readonly #runs = new Set<Run>()
  readonly #writes: Write[] = []
  /** How many writes of each file have begun and are not recorded yet. */
  readonly #busy = new Map<string, number>()
  #shellRan = false
  /** The scan under way has not yet compared what a shell did, and skips a file that a tool takes meanwhile. */
  #scanningShell = false
  #baselines = 0
  #timer: NodeJS.Timeout | undefined
  #scheduledAt = 0
  #restUntil = 0

  constructor(path: string, needs: FolderNeeds) {
    this.#path = path
    this.#needs = needs
    this.scanner = new Scanner(needs.contents, needs.isStaging)
  }

  /** Runs `job` when no scan, record or revert is under way here. */
  alone<T>(job: () => Promise<T>): Promise<T> {
    return this.#queue.add(job)
  }

  /** A folder that was put away has not had all its files deleted. */
  exists(): Promise<boolean> {
    return stat(this.#path).then(Boolean, () => false)
  }

  /** Resolves when the baseline is ready. It is taken after `prepared`, since a checkout is not the agent's change. */
  begin(run: Run, prepared: Promise<unknown>): Promise<void> {
    return this.alone(async () => {
      await prepared
      const listed = new Map([...run.ledger.files].map(([path, { now }]) => [path, now]))
      if (this.#runs.size > 0) await this.#record(true)
      else await this.#baseline(listed).finally(() => this.#baselines++)
      this.#runs.add(run)
    })
  }

  end(run: Run): Promise<void> {
    run.endedAt = Date.now()
    return this.alone(async () => {
      await this.#record(true).finally(() => this.#runs.delete(run))
      if (this.#runs.size > 0) return
      clearTimeout(this.#timer)
      this.#timer = undefined
    })
  }

  /** Scans go on until the result is called, and once more after that. */
  shellStarted(run: Run): () => void {
    run.running++
    run.usedShell = true
    run.ranAt = Date.now()
    this.#shellRan = true
    this.#putOff()
    this.#scanSoon()
    return () => {
      run.running--
      this.#putOff()
      this.#scanSoon()
    }
  }

  /** The tool waits for two reads of its file. Hashing and storing come later. */
  async writeStarted(run: Run, path: string): Promise<(written: boolean) => Promise<void>> {
    const [afterShell, baselines] = [this.#shellRan || this.#scanningShell, this.#baselines]
    this.#putOff()
    const before = await read(path, await look(path))
    this.#count(path, 1)
    return async (written) => {
      let after: Reading | undefined
      try {
        if (written) after = await read(path, await look(path))
      } finally {
        if (after === undefined) this.#count(path, -1)
      }
      if (after === undefined) return
      this.#writes.push({ run, path, before, after, afterShell, baselines, at: Date.now() })
      if (this.#shellRan) this.#scanSoon()
      else this.alone(() => this.#record(this.#shellRan)).catch(this.#needs.report)
    }
  }

  /** Brings every ledger up to date. Call it from within `alone`. */
  async catchUp(): Promise<void> {
    if (this.#runs.size > 0) await this.#record(true)
  }

  #count(path: string, by: number): void {
    const count = (this.#busy.get(path) ?? 0) + by
    if (count > 0) this.#busy.set(path, count)
    else this.#busy.delete(path)
  }

  /** While steps follow each other closely, a scan waits for a pause, but not for long. */
  #putOff(): void {
    const limit = this.#runs.size > 1 || this.#needs.watched() ? MAX_PUT_OFF_MS : MAX_UNWATCHED_PUT_OFF_MS
    if (Date.now() - this.#scheduledAt < limit && Date.now() > this.#restUntil) this.#timer?.refresh()
  }

  #scanSoon(): void {
    if (this.#runs.size === 0) return
    const scan = async (): Promise<void> => {
      this.#timer = undefined
      await this.catchUp()
    }
    if (!this.#timer) this.#scheduledAt = Date.now()
    this.#timer ??= setTimeout(
      () => void this.alone(scan).catch(this.#needs.report),
      Math.max(SCAN_DELAY_MS, this.#restUntil - Date.now()),
    )
  }

  /** If git fails, tool writes are still listed, and the list says why nothing else is. */
  async #baseline(listed: Map<string, State>): Promise<void> {
    this.#shellRan = false
    // A folder that is about to be restored has no state to start from.
    if (!(await this.exists())) return this.scanner.baseline(undefined, new Map())
    try {
      const tree = await this.#needs.tree()
      this.usesGit = tree !== undefined
      await this.scanner.baseline(tree, listed)
      this.problem = undefined
    } catch (error) {
      this.problem = Failure.from(error).text
      await this.scanner.baseline(undefined, listed)
    }
  }

  /** A seen change goes to the chats that ran a shell since the last scan or, if none did, to all that are running. */
  #takeSuspects(): { runs: Run[]; at: number } {
    const all = [...this.#runs].sort((a, b) => (a.ranAt ?? 0) - (b.ranAt ?? 0))
    const ran = all.filter(({ ranAt }) => ranAt !== undefined)
    const at = ran.at(-1)?.ranAt ?? Date.now()
    const latest = new Map((ran.length > 0 ? ran : all).map((run) => [run.ledger, run]))
    for (const run of all) if (run.running === 0) run.ranAt = undefined
    this.#shellRan = all.some(({ running }) => running > 0)
    return { runs: [...latest.values()], at }
  }

  async #record(scan: boolean): Promise<void> {
    const { contents } = this.#needs
    const started = Date.now()
    const busy = (path: string): boolean => this.#busy.has(path)
    const writes = this.#writes.splice(0)
    this.#scanningShell = scan && this.#shellRan
    const suspects = scan ? this.#takeSuspects() : { runs: [], at: started }
    scan &&= await this.exists()
    if (scan) await this.scanner.discover(busy).catch((error: unknown) => (this.problem = Failure.from(error).text))
    const entries: Entry[] = []
    try {
      for (const { run, path, at, afterShell, baselines, ...write } of writes) {
        const [before, now] = [await contents.keep(write.before), await contents.keep(write.after)]
        const last = this.scanner.known.get(path)
        if (afterShell && baselines === this.#baselines && last && !same(last.version, before.version))
          entries.push({ path, before: last.version, now: before, at, runs: [run], named: false })
        entries.push({ path, before: before.version, now, at, runs: [run], named: true })
        this.scanner.known.set(path, now)
      }
    } finally {
      for (const { path } of writes) this.#count(path, -1)
    }
    const seen = scan ? await this.scanner.compare(busy) : []
    this.#scanningShell = false
    this.#deliver(entries, seen, suspects)
    if (scan) this.#restUntil = Date.now() + REST_FACTOR * (Date.now() - started)
    if (this.#shellRan || (this.#needs.watched() && [...this.#runs].some(({ usedShell }) => usedShell)))
      this.#scanSoon()
  }

  /** Files enter a ledger in the order of their first change; a file's own changes stay in the order found. */
  #deliver(entries: Entry[], seen: Transition[], suspects: { runs: Run[]; at: number }): void {
    // A deletion leaves no time, so it counts from the shell's start. The disk's clock lags, and can date a write earlier.
    const deletedAt = seen.reduce(
      (first, { at = Infinity }) => (at > suspects.at - CLOCK_TICK_MS && at <= first ? at - 1 : first),
      suspects.at,
    )
    for (const each of seen.sort((a, b) => (a.path < b.path ? -1 : 1)))
      entries.push({ ...each, at: each.at ?? deletedAt, runs: suspects.runs, named: false })
    const byFile = [...Map.groupBy(entries, ({ path }) => path).values()].sort((a, b) => a[0]!.at - b[0]!.at)
    const touched = new Set<Ledger>()
    for (const { path, before, now, at, runs, named } of byFile.flat()) {
      for (const { ledger, turn, by, endedAt = Infinity } of runs) {
        // An edit made after the turn is no part of it. A file that the turn has not listed yet may hold both.
        const later = !named && Math.floor(at) > endedAt && ledger.files.get(path)?.changes.at(-1)?.turn === turn.id
        if (later) ledger.files.get(path)!.now = now
        else ledger.add(turn, path, named ? by : 'seen', before, now)
        touched.add(ledger)
      }
    }
    for (const ledger of touched) this.#needs.changed(ledger)
  }
}
