// Brings a snapshot's bindings back into a new kernel. Only the modules that values may depend on load now.
import { isBuiltin } from 'node:module'
import { crc32 } from 'node:zlib'
import { codeOf } from '../../../platform/failure.ts'
import type { Restored } from '../../kernel-protocol.ts'
import { wordsOf } from '../compile/parse.ts'
import { unmarkNames } from '../marks.ts'
import { Modules, type ModuleRequest } from '../modules.ts'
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

  const skipped: ModuleRequest[] = []
  const nameOf = ({ specifier }: ModuleRequest): string => `import '${specifier.slice(0, 300)}'`
  const prepare = (request: ModuleRequest): Promise<unknown> =>
    load(request).then(
      () => realm.modules.sideEffects.set(request.specifier, request),
      (error: unknown) => lost.push({ name: nameOf(request), reason: reasonOf(error) }),
    )
  /** A module that misses a global may need the project's own polyfill, and data would be lost without it. */
  const loadForData = (origin: Origin): Promise<{ exports: unknown }> =>
    load(origin).catch(async (error: unknown) => {
      const missesGlobal = (error instanceof ReferenceError || error instanceof TypeError) && !codeOf(error)
      if (!missesGlobal || skipped.length === 0) throw error
      for (const request of skipped.splice(0)) await prepare(request)
      return load(origin)
    })

  const decoder = new Decoder()
  const decoded = header.bindings.filter(({ segment }) => segment).map(({ name }) => name)
  let at = 0
  async function bringBack({ name, imported, segment }: SavedBinding): Promise<void> {
    if (segment) {
      const { value, texts, shared } = await decoder.segment(
        body.subarray(at, (at += segment.size)),
        segment,
        loadForData,
      )
      if (imported) bindings.link(name, imported, () => value)
      else bindings.set(name, value)
      const partners = [...shared].flatMap((index) => decoded[index] ?? [])
      dormant.uses.set(name, new Set([...wordsOf(unmarkNames(texts.join())), ...partners]))
    } else if (imported && !isBuiltin(imported.from.specifier)) dormant.add(name, imported)
    else if (imported) Modules.linkAgain(bindings, name, imported, (await load(imported.from)).exports)
  }

  // A package such as `reflect-metadata` prepares what other modules need. A project's file may be a script.
  for (const request of header.sideEffects.filter(isForeign)) {
    if (Modules.isOfProject(request)) skipped.push(request)
    else await prepare(request)
  }
  for (const binding of header.bindings) {
    await bringBack(binding).catch((error: unknown) => lost.push({ name: binding.name, reason: reasonOf(error) }))
  }
  for (const each of skipped) lost.push({ name: nameOf(each), reason: 'has run once, and was not run again' })
  lost.push(...(await dormant.wake(reloaded)).lost)
  const names = bindings.list().map(([name]) => name)
  return { cell: header.cell, names, lost, reloaded: [...reloaded] }
}
