/** Loads and saves each chat's ledger, counts its lines, and keeps the stored copies within their limit. */
import { realpath } from 'node:fs/promises'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { inBatches } from '../../platform/host/batches.ts'
import type { Desk, Desks } from '../../platform/host/desks.ts'
import type { Collection } from '../../platform/host/store.ts'
import { countEdits, diffLines, splitLines } from '../../platform/line-diff.ts'
import type { Contents, Version } from './contents.ts'
import { isText } from './inspect.ts'
import { inherit, Ledger, pairOf, type LedgerRecord, type Span } from './ledger.ts'

const SAVE_DELAY_MS = 400
/** Counting runs on the host's thread. */
const MAX_COUNTED_BYTES = 4 * 2 ** 20

export class Ledgers {
  readonly #records: Collection<LedgerRecord>
  readonly #contents: Contents
  readonly #desks: Pick<Desks, 'chain'>
  readonly #report: (error: unknown) => void
  readonly #loading = new Map<string, Promise<Ledger>>()
  /** A ledger stays in memory only while a turn, a page or a pending save holds it. */
  readonly #loaded = new Map<string, WeakRef<Ledger>>()
  readonly #unsaved = new Map<Ledger, NodeJS.Timeout>()

  constructor(
    records: Collection<LedgerRecord>,
    contents: Contents,
    desks: Pick<Desks, 'chain'>,
    report: (error: unknown) => void,
  ) {
    this.#records = records
    this.#contents = contents
    this.#desks = desks
    this.#report = report
  }

  async of(desk: Desk): Promise<Ledger> {
    // A blank chat can still be given another folder.
    const key = `${desk.chat} ${desk.folder}`
    const held = this.#loaded.get(key)?.deref() ?? this.#loading.get(key)
    if (held) return held
    const loading = this.#load(desk).finally(() => this.#loading.delete(key))
    this.#loading.set(key, loading)
    return loading
  }

  saveSoon(ledger: Ledger): void {
    if (this.#unsaved.has(ledger)) return
    this.#unsaved.set(
      ledger,
      setTimeout(() => void this.save(ledger).catch(this.#report), SAVE_DELAY_MS),
    )
  }

  save(ledger: Ledger): Promise<void> {
    clearTimeout(this.#unsaved.get(ledger))
    this.#unsaved.delete(ledger)
    return this.#records.put(ledger.chat, ledger.toRecord())
  }

  async flush(): Promise<void> {
    await Promise.all([...this.#unsaved.keys()].map((ledger) => this.save(ledger)))
  }

  /** Fills in the line counts that these spans lack, and says whether there were any. */
  async count(ledger: Ledger, spans: Span[]): Promise<boolean> {
    const missing = new Map(
      spans.map((span) => [pairOf(span), span] as const).filter(([pair]) => !ledger.counts.has(pair)),
    )
    await inBatches(missing, async ([pair, span]) => {
      const [before, after] = await Promise.all([this.#lines(span.before), this.#lines(span.after)])
      ledger.counts.set(pair, before && after ? countEdits(diffLines(before, after)) : null)
    })
    return missing.size > 0
  }

  async sweep(limitBytes: number): Promise<void> {
    await this.#contents.sweep(limitBytes, async () => {
      await this.flush()
      const versions = [...(await this.#records.all()).values()].flatMap(({ files, reverts }) => [
        ...files.map(({ now }) => now.version),
        ...[...files.flatMap(({ changes }) => changes), ...reverts.flatMap((each) => each.files)].flatMap(
          ({ before, after }) => [before, after],
        ),
      ])
      return new Set(versions.flatMap((version) => version?.id ?? []))
    })
  }

  async #load({ chat, folder = '', kind, parent, inherited }: Desk): Promise<Ledger> {
    const real = await realpath(folder).catch(() => folder)
    let stored = await this.#records.get(chat)
    if (!stored && kind === 'fork' && parent !== undefined) {
      // A promoted side chat is a fork of one, whose list is that of the chat that it works for.
      const [side, owner] = await this.#desks.chain(parent)
      const [from, upTo] = side?.kind === 'side' && owner ? [owner.chat, side.inherited] : [parent, inherited]
      const source = this.#loaded.get(`${from} ${folder}`)?.deref()?.toRecord() ?? (await this.#records.get(from))
      stored = source?.folder === real ? inherit(source, upTo) : undefined
    }
    const ledger = new Ledger(chat, real, stored)
    this.#loaded.set(`${chat} ${folder}`, new WeakRef(ledger))
    return ledger
  }

  async #lines(version: Version): Promise<string[] | undefined> {
    if (!version) return []
    const bytes = await this.#contents.bytes(version)
    return bytes && bytes.length <= MAX_COUNTED_BYTES && isText(bytes) ? splitLines(legacyHookDecode(bytes)) : undefined
  }
}
