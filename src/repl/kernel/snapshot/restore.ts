// Brings a snapshot's bindings back into a new kernel. Only the modules that values are built from load now.
import { isBuiltin } from 'node:module'
import { crc32 } from 'node:zlib'
import type { Restored } from '../../kernel-protocol.ts'
import { wordsOf } from '../compile/parse.ts'
import { unmarkNames } from '../marks.ts'
import { Modules } from '../modules.ts'
import type { Realm } from '../realm.ts'
import { Decoder } from './decode.ts'
import { FORMAT, PREFIX_BYTES, reasonOf, type Header, type Origin, type SavedBinding } from './format.ts'
import { isForeign, loadOrigin } from './known.ts'

function open(bytes: Buffer): { header: Header; body: Buffer } {
  const damaged = new Error('The snapshot is damaged.')
  if (bytes.length <= PREFIX_BYTES || bytes.readUInt32LE(0) !== crc32(bytes.subarray(PREFIX_BYTES))) throw damaged
  // The checksum does not cover this length.
  const end = PREFIX_BYTES + bytes.readUInt32LE(4)
  let header: Header
  try {
    header = JSON.parse(bytes.toString('utf8', PREFIX_BYTES, end)) as Header
  } catch {
    throw damaged
  }
  if (header.format !== FORMAT)
    throw new Error(`The snapshot has format ${header.format}, and this version reads ${FORMAT}.`)
  if (header.bindings.reduce((at, { segment }) => at + (segment?.size ?? 0), end) !== bytes.length) throw damaged
  return { header, body: bytes.subarray(end) }
}

export async function restore(realm: Realm, bytes: Buffer): Promise<Restored> {
  const { header, body } = open(bytes)
  const { bindings, dormant } = realm
  realm.cell = header.cell
  for (const name of header.captured) {
    bindings.captured.add(name)
    realm.originals.watch(name, Reflect.get(globalThis, name))
  }
  for (const [cell, text] of header.sources) realm.sources.add(cell, text)

  const lost = [...header.lost]
  const reloaded = new Set<string>()
  const load = async (origin: Origin): Promise<{ exports: unknown }> => {
    const loaded = await loadOrigin(realm, origin)
    if (isForeign(origin)) reloaded.add(origin.specifier)
    if (origin.how === 'global') bindings.usedGlobals.add(origin.specifier)
    if (origin.how === 'global') realm.originals.watch(origin.specifier, loaded.exports)
    return loaded
  }

  const decoder = new Decoder()
  const decoded = header.bindings.filter(({ segment }) => segment).map(({ name }) => name)
  let at = 0
  async function bringBack({ name, imported, segment }: SavedBinding): Promise<void> {
    if (segment) {
      const { value, texts, shared } = await decoder.segment(body.subarray(at, (at += segment.size)), segment, load)
      if (imported) bindings.link(name, imported, () => value)
      else bindings.set(name, value)
      const partners = [...shared].flatMap((index) => decoded[index] ?? [])
      dormant.uses.set(name, new Set([...wordsOf(unmarkNames(texts.join())), ...partners]))
    } else if (imported && !isBuiltin(imported.from.specifier)) dormant.add(name, imported)
    else if (imported) Modules.linkAgain(bindings, name, imported, (await load(imported.from)).exports)
  }

  for (const { specifier } of header.sideEffects.filter(isForeign)) {
    lost.push({ name: `import '${specifier.slice(0, 300)}'`, reason: 'has run once, and was not run again' })
  }
  for (const binding of header.bindings) {
    await bringBack(binding).catch((error: unknown) => lost.push({ name: binding.name, reason: reasonOf(error) }))
  }
  lost.push(...(await dormant.wake(reloaded)).lost)
  const names = bindings.list().map(([name]) => name)
  return { cell: header.cell, names, lost, reloaded: [...reloaded] }
}
