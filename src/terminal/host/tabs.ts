/** Every chat's tabs: their order, their limits and their stored lists. */
import { randomUUID } from 'node:crypto'
import { MAX_PANES, MAX_TABS_A_CHAT } from '../limits.ts'
import type { Job, Look } from '../protocol.ts'
import type { Archive, SavedTab } from './archive.ts'
import { idTaken, noTab, tooMany } from './failures.ts'
import { jobsOf } from './processes.ts'
import { Tab, type TabNeeds } from './tab.ts'
import type { OpenOptions } from './types.ts'

/** A full scrollback takes about 20 MB. */
const MAX_AWAKE = 200

export interface TabsNeeds extends Pick<TabNeeds, 'launch' | 'use' | 'report'> {
  archive: Archive
  changed(chat: string): void
}

export interface PageOptions {
  id?: string
  look?: Look
  /** The tab to split. */
  beside?: string
}

export class Tabs {
  /** In creation order. */
  readonly #tabs = new Map<string, Tab>()
  readonly #opening = new Set<Tab>()
  readonly #loaded = new Map<string, Promise<void>>()
  readonly #stored = new Map<string, string>()
  readonly #pending = new Set<Promise<unknown>>()
  readonly #needs: TabsNeeds
  readonly #tabNeeds: TabNeeds
  #pruned = false
  #ended = false

  constructor(needs: TabsNeeds) {
    this.#needs = needs
    this.#tabNeeds = {
      ...needs,
      histories: needs.archive.histories,
      changed: (tab) => this.#changed(tab),
      removed: (tab, ending) => {
        this.#tabs.delete(tab.info.id)
        this.#track(ending)
        this.#changed(tab)
      },
    }
  }

  all(): Tab[] {
    return [...this.#tabs.values()]
  }

  async of(chat: string): Promise<Tab[]> {
    if (!this.#loaded.has(chat)) this.#loaded.set(chat, this.#load(chat))
    await this.#loaded.get(chat)
    return this.#inBar(chat)
  }

  async get(chat: string, id: string): Promise<Tab> {
    const tab = (await this.of(chat)).find(({ info }) => info.id === id)
    if (!tab) throw noTab(id)
    return tab
  }

  async open({ id = randomUUID(), beside, look, size, name, ...request }: OpenOptions & PageOptions): Promise<Tab> {
    const { chat } = request
    if (chat !== undefined) await this.of(chat)
    const known = [...this.#tabs.values(), ...this.#opening].map(({ info }) => info)
    const siblings = known.filter((info) => info.chat === chat)
    if (this.#ended) throw noTab(id)
    if (known.some((info) => info.id === id)) throw idTaken(id)
    if (chat !== undefined && siblings.length >= MAX_TABS_A_CHAT) throw tooMany(MAX_TABS_A_CHAT)
    if (known.filter(({ status }) => status.kind !== 'stopped').length + this.#opening.size >= MAX_AWAKE) {
      throw tooMany(MAX_AWAKE)
    }
    const split = siblings.find((info) => info.id === beside)
    if (siblings.filter(({ group }) => group === split?.group).length >= MAX_PANES) throw tooMany(MAX_PANES)
    const number = Math.max(0, ...siblings.map((info) => info.number)) + 1
    const tab = new Tab({ id, group: split?.group ?? id, number, name, shell: '', cwd: '' }, chat, this.#tabNeeds)
    tab.look = look
    this.#opening.add(tab)
    await tab.start({ ...request, lastFolder: split?.cwd }, size).finally(() => this.#opening.delete(tab))
    this.#tabs.set(id, tab)
    this.#changed(tab)
    if (!this.#pruned) this.#track(this.#needs.archive.prune().catch(this.#needs.report))
    this.#pruned = true
    return tab
  }

  /** Resolves when the chat's tabs, as they are now, would outlast a crash. A read waits for the writes before it. */
  async saved(chat: string): Promise<void> {
    await this.#needs.archive.tabs.get(chat)
  }

  async jobs(tabs: readonly Tab[]): Promise<Job[]> {
    const running = tabs.filter(({ info }) => info.status.kind === 'running')
    const listed = await jobsOf(running.flatMap(({ info }) => info.pid ?? []))
    const commandsOf = async (tab: Tab): Promise<string[]> => {
      const { name, shell, task, pid } = tab.info
      if (task) return [name ?? shell]
      const jobs = listed.get(pid ?? 0) ?? []
      // A loop or `read` runs in the shell itself, and some systems have no `ps`.
      if (jobs.length > 0) return jobs
      return tab.command !== undefined || (await tab.hasForegroundJob()) ? [tab.command ?? shell] : []
    }
    const jobs = running.map(async (tab) => (await commandsOf(tab)).map((command) => ({ tab: tab.info.id, command })))
    return (await Promise.all(jobs)).flat()
  }

  async stop(tabs: readonly Tab[]): Promise<void> {
    const results = await Promise.allSettled(tabs.map((tab) => tab.stop()))
    await Promise.all(this.#pending)
    for (const result of results) if (result.status === 'rejected') throw result.reason
  }

  /** Ends every program, for good. */
  end(): Promise<void> {
    this.#ended = true
    return this.stop([...this.#tabs.values(), ...this.#opening])
  }

  #inBar(chat: string): Tab[] {
    const tabs = this.all().filter(({ info }) => info.chat === chat)
    return [...Map.groupBy(tabs, ({ info }) => info.group).values()].flat()
  }

  async #load(chat: string): Promise<void> {
    for (const saved of (await this.#needs.archive.tabs.get(chat)) ?? []) {
      this.#tabs.set(saved.id, new Tab(saved, chat, this.#tabNeeds))
    }
  }

  #changed({ info: { chat } }: Tab): void {
    if (chat === undefined) return
    this.#needs.changed(chat)
    const list = this.#inBar(chat).map(({ info }): SavedTab => {
      const { id, group, number, name, shell, task, cwd } = info
      return { id, group, number, name, shell, task, cwd }
    })
    const json = JSON.stringify(list)
    if (json === this.#stored.get(chat)) return
    this.#stored.set(chat, json)
    const { tabs } = this.#needs.archive
    const failed = (error: unknown): void => {
      // The next change, or the stop, writes it again.
      this.#stored.delete(chat)
      this.#needs.report(error)
    }
    this.#track((list.length > 0 ? tabs.put(chat, list) : tabs.delete(chat)).catch(failed))
  }

  /** Work that `stop` waits for. Its failure is for whoever started it. */
  #track(work: Promise<unknown>): void {
    const settled: Promise<unknown> = work.catch(() => {}).then(() => this.#pending.delete(settled))
    this.#pending.add(settled)
  }
}
