// Brings a snapshot's bindings back into a new kernel. Modules load again, and nothing else runs.
import { crc32 } from 'node:zlib'
import type { Restored } from '../../kernel-protocol.ts'
import { Modules } from '../modules.ts'
import type { Realm } from '../realm.ts'
import { Decoder } from './decode.ts'
import { FORMAT, PREFIX_BYTES, type Header, type Origin, type SavedBinding } from './format.ts'
import { isForeign, loadOrigin } from './known.ts'

const LOAD_MS = 15_000

/** A module may wait at its top level for something that is gone. That must cost only the bindings that need it. */
function withDeadline<T>(loading: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, LOAD_MS, new Error(`its module did not load within ${LOAD_MS / 1000} s`))
    void loading.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

function open(bytes: Buffer): { header: Header; body: Buffer } {
  if (bytes.length <= PREFIX_BYTES || bytes.readUInt32LE(0) !== crc32(bytes.subarray(PREFIX_BYTES))) {
    throw new Error('The snapshot is damaged.')
  }
  const end = PREFIX_BYTES + bytes.readUInt32LE(4)
  const header = JSON.parse(bytes.toString('utf8', PREFIX_BYTES, end)) as Header
  if (header.format !== FORMAT)
    throw new Error(`The snapshot has format ${header.format}, and this version reads ${FORMAT}.`)
  return { header, body: bytes.subarray(end) }
}

export async function restore(realm: Realm, bytes: Buffer): Promise<Restored> {
  const { header, body } = open(bytes)
  const { bindings, modules } = realm
  realm.cell = header.cell
  for (const name of header.captured) {
    bindings.captured.add(name)
    realm.originals.watch(name, Reflect.get(globalThis, name))
  }
  for (const [cell, text] of header.sources) realm.sources.add(cell, text)

  const lost = [...header.lost]
  const names: string[] = []
  const reloaded = new Set<string>()
  const load = async (origin: Origin): Promise<{ exports: unknown }> => {
    const loaded = await withDeadline(loadOrigin(realm, origin))
    if (isForeign(origin)) reloaded.add(origin.specifier.slice(0, 300))
    if (origin.how === 'global') bindings.usedGlobals.add(origin.specifier)
    if (origin.how === 'global') realm.originals.watch(origin.specifier, loaded.exports)
    return loaded
  }
  const orLose = async (name: string, action: () => Promise<unknown>): Promise<void> => {
    try {
      await action()
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error)
      lost.push({ name: name.slice(0, 300), reason: `could not be restored: ${cause.split('\n')[0]?.slice(0, 300)}` })
    }
  }

  const decoder = new Decoder()
  let at = 0
  async function bringBack({ name, imported, segment }: SavedBinding): Promise<void> {
    if (segment) {
      const { value } = await decoder.segment(body.subarray(at, (at += segment.size)), segment, load)
      if (imported) bindings.link(name, imported, () => value)
      else bindings.set(name, value)
    } else if (imported && !Modules.link(bindings, name, imported, (await load(imported.from)).exports)) {
      throw new Error(`'${imported.from.specifier}' no longer exports ${imported.exported}`)
    }
    names.push(name)
  }

  for (const request of header.sideEffects) {
    await orLose(`import '${request.specifier}'`, async () => {
      await load(request)
      modules.sideEffects.set(request.specifier, request)
    })
  }
  for (const binding of header.bindings) await orLose(binding.name, () => bringBack(binding))
  return { cell: header.cell, names, lost, reloaded: [...reloaded] }
}
