/** The REPLs of all chats, and what passes between them. */
import { libFile } from '../../platform/host/package-files.ts'
import type { Store } from '../../platform/host/store.ts'
import { ChatRepl } from './chat-repl.ts'
import { startKernel } from './kernel-process.ts'
import type { Services } from './services.ts'
import { createSnapshots } from './snapshots.ts'

/** Kernels that are finishing a cell or being saved. They outlast a pool, so that the next one waits for their state. */
const closing = new Map<string, Promise<void>>()

export class Pool {
  readonly #services: Services
  readonly #repls = new Map<string, ChatRepl>()
  #closed = false

  constructor(store: Store, given: Omit<Services, 'snapshots' | 'startKernel'>, entry = libFile('kernel.js')) {
    this.#services = {
      ...given,
      snapshots: createSnapshots(store, given.settings, given.report),
      startKernel: (options) => startKernel({ ...options, entry }),
    }
  }

  peek(chat: string): ChatRepl | undefined {
    return this.#repls.get(chat)
  }

  of(chat: string): ChatRepl {
    if (this.#closed) throw new Error('The persistent REPL has been switched off.')
    const repl = this.#repls.get(chat) ?? new ChatRepl(this.#services, chat, this.#prepare(chat))
    this.#repls.set(chat, repl)
    return repl
  }

  /** A fork that has no snapshot of its own gets its parent's from the fork point. */
  async #prepare(chat: string): Promise<void> {
    const { desks, snapshots } = this.#services
    await closing.get(chat)
    const { parent, inherited = 0 } = (await desks.find(chat)) ?? {}
    if (parent === undefined || inherited === 0 || (await snapshots.list(chat)).length > 0) return
    await this.of(parent).save()
    await snapshots.copy(parent, inherited, chat, ({ position, behind }) => ({ position, behind }))
  }

  async copy(from: string, to: string): Promise<boolean> {
    const { chats, log, snapshots } = this.#services
    if (from === to) throw new Error('A chat cannot be given a copy of its own variables.')
    await this.of(from).save()
    if ((await snapshots.list(from)).length === 0) return false
    await Promise.all([chats.load(from), chats.load(to)])
    return this.of(to).replace("Its variables were replaced by another chat's.", () =>
      snapshots.copy(from, Infinity, to, ({ position, behind = [] }) => {
        const later = log.cellsOf(from, position).filter(({ ran }) => ran)
        return { position: log.positionOf(to), behind: [...behind, ...later.map(({ description }) => description)] }
      }),
    )
  }

  async reset(chat: string): Promise<void> {
    const { chats, log, snapshots } = this.#services
    await chats.load(chat)
    await this.of(chat).replace('The user reset the REPL.', () => {
      const position = log.positionOf(chat)
      return snapshots.add(chat, { origin: 'reset', position, turn: position, lost: [] })
    })
  }

  settingsChanged(): void {
    for (const repl of this.#repls.values()) repl.restartIdleTimer()
  }

  /** Saves and forgets a chat's REPL. A running cell finishes first, and nothing waits for that. */
  async remove(chat: string): Promise<void> {
    const repl = this.#repls.get(chat)
    if (!repl) return
    this.#repls.delete(chat)
    const closed = repl.close().catch(this.#services.report)
    closing.set(chat, closed)
    void closed.then(() => closing.get(chat) === closed && closing.delete(chat))
    if (!repl.busy) await closed
  }

  async close(): Promise<void> {
    this.#closed = true
    await Promise.all([...this.#repls.keys()].map((chat) => this.remove(chat)))
  }
}
