// Takes a snapshot of the bindings. It runs in one go, so that no timer changes a value halfway, and gives up within
// about a millisecond when a cell arrives.
import { crc32 } from 'node:zlib'
import type { Lost, Variable } from '../../kernel-protocol.ts'
import type { ImportedName } from '../bindings.ts'
import type { Realm } from '../realm.ts'
import { Writer } from './bytes.ts'
import { Encoder } from './encode.ts'
import { FORMAT, PREFIX_BYTES, Unsaveable, Yielded, type Header, type SavedBinding } from './format.ts'
import { isHeapFull } from './heap.ts'
import { fingerprintOf, isForeign, KnownValues } from './known.ts'

const CHECKS_PER_HEAP_CHECK = 64

type Fate = Pick<Variable, 'survives' | 'reason'>

/** JSON cannot be live and cells often change it, so it is copied rather than loaded again. */
const isCopied = ({ from, exported }: ImportedName): boolean =>
  from.specifier.endsWith('.json') && exported !== undefined

export class Saver {
  private readonly realm: Realm
  private readonly known: KnownValues
  /** What the latest snapshot or survey found, and after which cell. */
  private fates = new Map<string, Fate>()
  private fatesCell = -1

  constructor(realm: Realm) {
    this.realm = realm
    this.known = new KnownValues(realm)
  }

  save(maxBytes: number, mustYield: () => boolean): { chunks: Uint8Array[]; size: number; lost: Lost[] } {
    const { header, pieces } = this.encode(maxBytes, mustYield, (piece) => Buffer.from(piece))
    const json = Buffer.from(JSON.stringify(header))
    const prefix = Buffer.alloc(PREFIX_BYTES)
    let checksum = crc32(json)
    for (const piece of pieces) {
      if (mustYield()) throw new Yielded()
      checksum = crc32(piece, checksum)
    }
    prefix.writeUInt32LE(checksum, 0)
    prefix.writeUInt32LE(json.length, 4)
    const chunks = [prefix, json, ...pieces]
    return { chunks, size: chunks.reduce((sum, { length }) => sum + length, 0), lost: header.lost }
  }

  /** Which bindings a snapshot would hold, as far as it gets before it must yield. */
  survey(maxBytes: number, mustYield: () => boolean): Map<string, Fate> {
    try {
      if (this.fatesCell !== this.realm.cell) this.encode(maxBytes, mustYield, (piece) => piece)
    } catch (error) {
      if (!(error instanceof Yielded)) throw error
    }
    return this.fates
  }

  /** A variable that holds a module or its function is saved as an import, so that the module need not load at once. */
  private heldImport(value: unknown): ImportedName | undefined {
    const { origin, path = [] } = this.known.get(value) ?? {}
    if (!origin || !isForeign(origin)) return undefined
    return { from: origin, exported: undefined, held: { path, fingerprint: fingerprintOf(origin, value) } }
  }

  private encode(maxBytes: number, mustYield: () => boolean, keep: (piece: Uint8Array) => Uint8Array) {
    const { bindings, modules, originals, sources, tools, cell } = this.realm
    let checks = 0
    const check = (): void => {
      if (mustYield()) throw new Yielded()
      if (++checks % CHECKS_PER_HEAP_CHECK === 0 && isHeapFull())
        throw new Unsaveable('is too large to save within the heap limit')
    }
    const pieces: Uint8Array[] = []
    let size = 0
    const writer = new Writer((piece) => {
      if ((size += piece.length) > maxBytes) throw new Unsaveable('does not fit in the snapshot limit')
      if (mustYield()) throw new Yielded()
      pieces.push(keep(piece))
    })
    check()
    this.fates = new Map()
    this.fatesCell = -1
    this.known.update(() => {
      if (mustYield()) throw new Yielded()
    })
    const encoder = new Encoder(writer, this.known, check)

    const saved: SavedBinding[] = []
    const lost: Lost[] = []
    for (const [name, imported] of bindings.list()) {
      const [piecesBefore, sizeBefore] = [pieces.length, size]
      // Small values are saved even when the heap is nearly full.
      checks = 0
      check()
      try {
        if (imported && !isCopied(imported)) saved.push({ name, imported })
        else if (!imported && bindings.descriptorOf(name)?.get) throw new Unsaveable('is a getter')
        else {
          const value = bindings.read(name)
          const held = imported ? undefined : this.heldImport(value)
          const segment = held ? undefined : encoder.segment(value, () => writer.flush())
          saved.push({ name, imported: imported ?? held, segment: segment && { ...segment, size: size - sizeBefore } })
        }
        this.fates.set(name, { survives: true })
      } catch (error) {
        if (error instanceof Yielded) throw error
        const reason = (error instanceof Unsaveable ? error.message : `could not be read (${String(error)})`).slice(
          0,
          300,
        )
        lost.push({ name, reason })
        this.fates.set(name, { survives: false, reason })
        pieces.length = piecesBefore
        size = sizeBefore
      }
    }
    for (const name of new Set([...bindings.patches, ...originals.changes()]))
      lost.push({ name: name.slice(0, 300), reason: 'was set on a built-in object' })
    if (!tools.running) this.fatesCell = cell
    const header: Header = {
      format: FORMAT,
      cell,
      captured: [...bindings.captured],
      sources: [...encoder.cells].flatMap((each): Header['sources'] => {
        const text = sources.get(each)
        return text === undefined ? [] : [[each, text]]
      }),
      sideEffects: [...modules.sideEffects.values()],
      bindings: saved,
      lost,
    }
    return { header, pieces }
  }
}
