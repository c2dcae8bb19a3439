/** Turns the events of chats and tools into ledgers, and answers for them. */
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import PQueue from 'p-queue'
import type { ToolCall, ToolWatcher } from '../../dsh/ports/host/tool-activity.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import { inBatches } from '../../platform/host/batches.ts'
import type { Desk, Desks } from '../../platform/host/desks.ts'
import type { Store } from '../../platform/host/store.ts'
import type { FileList, RevertItem, RevertResult, RevertTarget } from '../protocol.ts'
import { Contents } from './contents.ts'
import { Folder, type Run } from './folder.ts'
import { LEDGERS, MAX_FILES, pairOf, type Ledger } from './ledger.ts'
import { Ledgers } from './ledgers.ts'
import { findRepository, keyOf, PINS } from './repository.ts'
import { planRevert, revert, revertNote } from './revert.ts'
import { Tree } from './tree.ts'
import { FileWatch } from './watch.ts'

const SWEEP_AFTER_BYTES = 128 * 2 ** 20
const FULL = {
  en: `The list is full at ${MAX_FILES} files. Only tool writes are still added.`,
  zh: `列表已达 ${MAX_FILES} 个文件的上限，此后只记录工具的写入。`,
}

export interface TrackerNeeds {
  store: Store
  desks: Pick<Desks, 'chain' | 'claim' | 'get'>
  scope: Scope
  keepBytes(): number
  isStaging: (path: string) => boolean
  /** The ledger of this chat has changed. */
  changed(chat: string): void
  note(chat: string, text: string): Promise<void>
  report: (error: unknown) => void
}

type Active = { run: Run; folder: Folder; ready: Promise<void> }

export class Tracker implements ToolWatcher {
  readonly contents: Contents
  readonly #needs: TrackerNeeds
  readonly #ledgers: Ledgers
  readonly #scans: string
  readonly #folders = new Map<string, Folder>()
  readonly #active = new Map<string, Promise<Active | undefined>>()
  readonly #watches = new Set<{ ledger: Ledger; watch?: FileWatch }>()
  readonly #counting = new PQueue({ concurrency: 1 })
  #swept = false

  static async open(needs: TrackerNeeds): Promise<Tracker> {
    const { store } = needs
    const scans = join(store.root, 'files-scans')
    // What a crash left. On a read-only disk it stays, and the lists can still be read.
    await rm(scans, { recursive: true, force: true }).catch(needs.report)
    return new Tracker(needs, await store.folder('files-contents'), scans)
  }

  private constructor(needs: TrackerNeeds, contents: string, scans: string) {
    this.#needs = needs
    this.contents = new Contents(contents)
    this.#scans = scans
    this.#ledgers = new Ledgers(needs.store.collection(LEDGERS), this.contents, needs.desks, needs.report)
    needs.scope.defer(async () => {
      await Promise.allSettled([...this.#active.keys()].map((chat) => this.turnEnded(chat)))
      await Promise.all([...this.#folders.values()].map((folder) => folder.alone(async () => {})))
      await this.#counting.onIdle()
      await this.#ledgers.flush()
      await rm(this.#scans, { recursive: true, force: true })
    })
  }

  /** The chat whose list this one's changes go in: the last of those that it works for in the same folder. */
  async ownerOf(chat: string): Promise<Desk> {
    const desk = await this.#needs.desks.get(chat)
    const chain = await this.#needs.desks.chain(chat)
    const apart = chain.findIndex(({ folder }) => folder !== desk.folder)
    return chain.at(apart < 0 ? -1 : apart - 1) ?? desk
  }

  async ledgerOf(chat: string): Promise<Ledger> {
    return this.#ledgers.of(await this.ownerOf(chat))
  }

  turnStarted(chat: string, number: number, seq: number): Promise<Active | undefined> {
    if (this.#active.has(chat)) this.turnEnded(chat).catch(this.#needs.report)
    const active = this.#begin(chat, number, seq).catch((error: unknown) => {
      this.#needs.report(error)
      return undefined
    })
    this.#active.set(chat, active)
    return active
  }

  async turnEnded(chat: string): Promise<void> {
    const pending = this.#active.get(chat)
    this.#active.delete(chat)
    const active = await pending
    if (!active) return
    await active.folder.end(active.run)
    this.#needs.changed(active.run.ledger.chat)
    await this.#ledgers.flush()
    if (this.#needs.scope.signal.aborted || (this.#swept && this.contents.written < SWEEP_AFTER_BYTES)) return
    this.#swept = true
    await this.#ledgers.sweep(this.#needs.keepBytes())
  }

  /** Work that reaches a chat's folder from a side chat with a folder of its own. */
  async track<Result>(chat: string, job: () => Promise<Result>): Promise<Result> {
    const active = await this.#begin(chat, 0, 0, 'side-chat')
    await active?.ready
    const ended = active?.folder.shellStarted(active.run)
    try {
      return await job()
    } finally {
      ended?.()
      await active?.folder.end(active.run).catch(this.#needs.report)
    }
  }

  async running({ chat }: ToolCall): Promise<() => void> {
    const active = await this.#activeOf(chat)
    await active?.ready
    return active?.folder.shellStarted(active.run) ?? (() => {})
  }

  /** A tool that names its file brings its own "before", so it does not wait for the baseline. */
  async writing({ chat }: ToolCall, path: string): Promise<(written: boolean) => Promise<void>> {
    const active = await this.#activeOf(chat)
    return active?.folder.writeStarted(active.run, path) ?? (async () => {})
  }

  /** Holds a chat's ledger in memory until `scope` closes, and gives its owner. With `disk`, its rows follow the disk. */
  async follow(chat: string, scope: Scope, disk: boolean): Promise<string> {
    const ledger = await this.ledgerOf(chat)
    let waiting = false
    const refresh = (): void => {
      if (waiting) return
      waiting = true
      const job = (): Promise<void> => {
        waiting = false
        return this.#refresh(ledger)
      }
      this.#folderOf(ledger).alone(job).catch(this.#needs.report)
    }
    const entry = { ledger, watch: disk ? new FileWatch(refresh) : undefined }
    this.#watches.add(entry)
    entry.watch?.set(ledger.files.keys())
    if (disk) refresh()
    scope.defer(() => {
      this.#watches.delete(entry)
      entry.watch?.close()
    })
    return ledger.chat
  }

  /** Rows come at once. Line counts that are still missing follow as a change. */
  async list(chat: string, turn?: number): Promise<FileList> {
    const ledger = await this.ledgerOf(chat)
    const spans = ledger.spans(turn)
    if (spans.some((span) => !ledger.counts.has(pairOf(span)))) this.#count(ledger, turn)
    const folder = this.#folderOf(ledger)
    const last = ledger.reverts.at(-1)
    return {
      folder: ledger.folder,
      coverage: folder.usesGit === false ? 'tools' : 'everything',
      problem: folder.problem ?? (ledger.files.size >= MAX_FILES ? FULL : undefined),
      turns: ledger.turns.map(({ id, number, by, at }) => ({ id, number, by, at })),
      rows: spans.map((span) => ledger.rowOf(span)),
      lastRevert: last && { id: last.id, files: last.files.length },
    }
  }

  async planRevert(target: RevertTarget): Promise<RevertItem[]> {
    const planned = await this.#alone(target.chat, async (ledger) => {
      const items = await planRevert(ledger, this.contents, target)
      // A revert whose files are all back already would stand in front of the earlier ones for good.
      const spent = items.length === 0 ? ledger.reverts.findIndex(({ id }) => id === target.undo) : -1
      if (spent >= 0) {
        ledger.reverts.splice(spent, 1)
        this.#changed(ledger)
      }
      return items
    })
    return planned.map(({ path: _path, wanted: _wanted, now: _now, ...item }) => item)
  }

  async revert(target: Parameters<typeof revert>[1]): Promise<RevertResult> {
    const result = await this.#alone(target.chat, (ledger, folder) =>
      revert(ledger, target, {
        contents: this.contents,
        save: () => this.#ledgers.save(ledger),
        wrote(path, state) {
          folder.scanner.known.set(path, state)
          const file = ledger.files.get(path)
          if (file) file.now = state
        },
      }).finally(() => this.#changed(ledger)),
    )
    if (result.done.length === 0) return result
    const note = revertNote(result.done, target.undo !== undefined)
    const told = new Set([target.chat, (await this.ownerOf(target.chat)).chat])
    for (const chat of told) await this.#needs.note(chat, note).catch(this.#needs.report)
    return result
  }

  async #alone<T>(chat: string, job: (ledger: Ledger, folder: Folder) => Promise<T>): Promise<T> {
    const ledger = await this.ledgerOf(chat)
    const folder = this.#folderOf(ledger)
    return folder.alone(() => folder.catchUp().then(() => job(ledger, folder)))
  }

  /** Tracking can be switched on in the middle of a turn. */
  #activeOf(chat: string): Promise<Active | undefined> {
    return this.#active.get(chat) ?? this.turnStarted(chat, 0, 0)
  }

  async #begin(chat: string, number: number, seq: number, worker?: Run['by']): Promise<Active | undefined> {
    const desk = await this.#needs.desks.get(chat)
    if (desk.folder === undefined) return undefined
    const ledger = await this.ledgerOf(chat)
    const by = worker ?? (desk.kind === 'subagent' ? 'subagent' : desk.kind === 'side' ? 'side-chat' : 'agent')
    const parent = by === 'subagent' ? (await this.#active.get(desk.parent ?? ''))?.run : undefined
    const turn = parent?.ledger === ledger ? parent.turn : { id: 0, number, by, seq, at: Date.now() }
    const run = { ledger, turn, by, running: 0 } as Run
    const folder = this.#folderOf(ledger)
    // Whoever prepares the folder reports its own failure.
    const prepared = this.#needs.desks.claim(chat).catch(() => {})
    return { run, folder, ready: folder.begin(run, prepared).catch(this.#needs.report) }
  }

  #folderOf({ folder: path }: Ledger): Folder {
    const { store, scope, report, isStaging } = this.#needs
    let tree: Tree | undefined
    const folder =
      this.#folders.get(path) ??
      new Folder(path, {
        contents: this.contents,
        isStaging,
        changed: (ledger) => this.#changed(ledger),
        watched: () => [...this.#watches].some(({ ledger, watch }) => watch && ledger.folder === path),
        report,
        tree: async () => {
          const repository = await findRepository(path, store.collection(PINS))
          if (JSON.stringify(repository) === JSON.stringify(tree?.repository)) return tree
          return (tree = repository && new Tree(path, repository, join(this.#scans, keyOf(path)), scope.signal))
        },
      })
    this.#folders.set(path, folder)
    return folder
  }

  #changed(ledger: Ledger): void {
    this.#ledgers.saveSoon(ledger)
    this.#needs.changed(ledger.chat)
    this.#count(ledger)
    for (const entry of this.#watches) if (entry.ledger === ledger) entry.watch?.set(ledger.files.keys())
  }

  #count(ledger: Ledger, turn?: number): void {
    const job = async (): Promise<void> => {
      if (!(await this.#ledgers.count(ledger, ledger.spans(turn)))) return
      this.#ledgers.saveSoon(ledger)
      this.#needs.changed(ledger.chat)
    }
    this.#counting.add(job).catch(this.#needs.report)
  }

  async #refresh(ledger: Ledger): Promise<void> {
    if (!(await this.#folderOf(ledger).exists())) return
    const moved = await inBatches(ledger.files.values(), async (file) => {
      const last = file.now
      file.now = await this.contents.capture(file.path, last).catch(() => last)
      return file.now !== last
    })
    if (moved.includes(true)) this.#changed(ledger)
  }
}
