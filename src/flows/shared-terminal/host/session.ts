/** What an agent does with shared tabs: list, read, wait and type. Each asks again whether the tab is still shared. */
import { setTimeout as delay } from 'node:timers/promises'
import type { ApprovalPort } from '../../../dsh/ports/host/approval.ts'
import type { ChatsPort } from '../../../dsh/ports/host/chats.ts'
import type { ToolCall } from '../../../dsh/ports/host/prompt.ts'
import type { Scope } from '../../../dsh/ports/scope.ts'
import { createScope, type OwnedScope } from '../../../platform/scope.ts'
import type { TerminalTab } from '../../../terminal/host/types.ts'
import { excerpt } from '../../excerpt.ts'
import { startMatcher } from './matcher.ts'
import type { Shares } from './shares.ts'
import { Unread } from './unread.ts'
import { commandIn, describe, nameOf, questionFor } from './words.ts'

const READ = { lines: 100, chars: 30_000 }
const LINES_AFTER_TYPING = 20
const WAIT_SECONDS = 60
/** Each has a thread. */
const MAX_WAITS = 16
const STEP_MS = 50
/** After typing, the answer is given once the tab has been quiet for a moment. */
const SETTLE = { quietMs: 200, rounds: 10 }
const NONE = 'The user has shared no terminal tab. They can, from the menu of a tab.'

export interface SessionNeeds {
  scope: Scope
  shares: Shares
  chats: Pick<ChatsPort, 'permission'>
  approval: ApprovalPort
  report: (error: unknown) => void
}

export interface ReadRequest {
  tab?: number
  lines?: number
  wait_for?: string
  seconds?: number
}

export class Session {
  readonly #needs: SessionNeeds
  /** For each tab that an agent has looked at, what each such agent has not seen. */
  readonly #followed = new Map<TerminalTab, { scope: OwnedScope; readers: Map<string, Unread> }>()
  #waits = 0

  constructor(needs: SessionNeeds) {
    this.#needs = needs
    needs.scope.defer(() => this.#followed.forEach(({ scope }) => void scope.close()))
  }

  /** Stops following those tabs of a chat that are no longer shared. */
  keepOnly(chat: string, ids: string[]): void {
    for (const [tab, { scope }] of this.#followed) {
      if (tab.info.chat !== chat || ids.includes(tab.info.id)) continue
      this.#followed.delete(tab)
      void scope.close()
    }
  }

  async read({ tab: number, lines, wait_for, seconds = WAIT_SECONDS }: ReadRequest, call: ToolCall): Promise<string> {
    if (number === undefined && !wait_for && lines === undefined) {
      return (await this.#needs.shares.seenBy(call.chat)).map(describe).join('\n') || NONE
    }
    const tab = await this.#find(call, number)
    const unread = await this.#unreadOf(tab, call)
    const outcome = wait_for ? [await this.#wait(tab, unread, wait_for, seconds, call)] : []
    const shown = await this.#show(tab, lines ?? READ.lines, call)
    unread.clear()
    return [...outcome, shown].join('\n')
  }

  async type({ tab: number, text }: { tab: number; text: string }, call: ToolCall): Promise<string> {
    const tab = await this.#find(call, number)
    if (tab.info.status.kind !== 'running') throw new Error(`Not typed: nothing runs in ${nameOf(tab)}. Tell the user.`)
    const unread = await this.#unreadOf(tab, call)
    if (this.#needs.chats.permission(call.chat) !== 'danger-full-access') await this.#askToType(tab, text, call)
    call.signal.throwIfAborted()
    unread.clear(text)
    tab.write(text.replace(/\r?\n/g, '\r'))
    for (let round = 0, seen = -1; round < SETTLE.rounds && seen !== unread.version; round++) {
      seen = unread.version
      await delay(SETTLE.quietMs, undefined, { signal: call.signal })
    }
    return `Typed.\n${await this.#show(tab, LINES_AFTER_TYPING, call).catch(() => '')}`
  }

  /** The user approves keys for the program that has the keyboard now. An answer meant for it must not reach a shell. */
  async #askToType(tab: TerminalTab, text: string, call: ToolCall): Promise<void> {
    const listener = (): string => JSON.stringify([tab.info.status.kind, tab.info.pid, tab.command])
    const lastLine = async (): Promise<string> => (await tab.text()).split('\n').at(-1) ?? ''
    const [before, line] = [listener(), await lastLine()]
    if (!(await this.#needs.approval.ask(call, { tool: 'type_in_terminal', reason: questionFor(tab, text, line) }))) {
      throw new Error('Not typed: the user did not approve. Do not retry.')
    }
    await this.#confirmShared(tab, call)
    // The keys would answer a later question, or be added to what the user has typed since. Ctrl-C fits any line.
    const interrupts = text === '\x03' && tab.command !== undefined
    const moved = !interrupts && (await lastLine()) !== line
    if (moved || listener() !== before) {
      throw new Error(`Not typed: ${nameOf(tab)} changed while the user was asked. Read it again.`)
    }
  }

  async #wait(tab: TerminalTab, unread: Unread, pattern: string, seconds: number, call: ToolCall): Promise<string> {
    if (this.#waits >= MAX_WAITS) throw new Error(`${MAX_WAITS} waits are under way already. Read without wait_for.`)
    const signal = AbortSignal.any([call.signal, this.#needs.scope.signal])
    const deadline = performance.now() + seconds * 1000
    let command = commandIn(tab)
    this.#waits++
    const starting = startMatcher(pattern)
    try {
      const matcher = await starting
      for (let searched = -1; ; await delay(STEP_MS, undefined, { signal })) {
        await this.#confirmShared(tab, call)
        // Noted before the search, so that the last output is searched too.
        const ended = tab.info.status.kind !== 'running' || (command !== undefined && commandIn(tab) === undefined)
        command = commandIn(tab)
        if (searched !== unread.version) {
          searched = unread.version
          const line = await matcher.lineIn(unread.next(), signal)
          if (line !== undefined) return `Matched: ${excerpt(line, READ.chars)}`
        }
        if (ended) return 'No match in new output, and the command has ended.'
        if (performance.now() >= deadline) return `No match in new output after ${seconds} s.`
      }
    } finally {
      this.#waits--
      await starting.then(
        (matcher) => matcher.close(),
        () => {},
      )
    }
  }

  async #show(tab: TerminalTab, lines: number, call: ToolCall): Promise<string> {
    const all = (await tab.text()).split('\n')
    await this.#confirmShared(tab, call)
    const more = all.length > lines ? ` (the last ${lines} of ${all.length} lines)` : ''
    return `${describe(tab)}${more}\n${excerpt(all.slice(-lines).join('\n'), READ.chars, 0)}`
  }

  /** A private tab gets the answer that a made-up number does. */
  async #find({ chat }: ToolCall, number: number | undefined): Promise<TerminalTab> {
    const tabs = await this.#needs.shares.seenBy(chat)
    const tab = number === undefined && tabs.length === 1 ? tabs[0] : tabs.find(({ info }) => info.number === number)
    if (tab) return tab
    throw new Error(tabs.length === 0 ? NONE : `Choose one of the shared tabs:\n${tabs.map(describe).join('\n')}`)
  }

  async #confirmShared(tab: TerminalTab, { chat }: ToolCall): Promise<void> {
    if (!(await this.#needs.shares.seenBy(chat)).includes(tab)) throw new Error('That tab is no longer shared.')
  }

  /** At an agent's first look, all of the tab is unread. */
  async #unreadOf(tab: TerminalTab, { chat }: ToolCall): Promise<Unread> {
    let followed = this.#followed.get(tab)
    if (!followed) {
      const readers = new Map<string, Unread>()
      this.#followed.set(tab, (followed = { scope: createScope(this.#needs.report), readers }))
      tab.watch(followed.scope, (output) => readers.forEach((unread) => unread.push(output)))
    }
    const known = followed.readers.get(chat)
    if (known) return known
    const unread = new Unread()
    unread.push(await tab.text())
    followed.readers.set(chat, unread)
    return unread
  }

  /** The chat has left memory. */
  forget(chat: string): void {
    for (const { readers } of this.#followed.values()) readers.delete(chat)
  }
}
