/** Rewrites a model's direct call of a native tool, while it streams, into the cell that makes the same call. */
import { parseArguments } from './cell-log.ts'
import { RUN_CODE } from './code-mode.ts'

interface Delta {
  type: 'tool-call-delta'
  index: number
  id: string
  name?: string
  argumentsDelta: string
}

interface BlockEnd {
  type: 'block-end'
  index: number
  block: { type: 'tool-call'; id: string; name: string; arguments: string } | { type: 'text' }
}

/** DSH has more kinds of chunk and block. They pass through untouched. */
export type StreamChunk = Delta | BlockEnd | { type: 'finish' }

function cellFor(name: string, argumentsText: string): string | undefined {
  const input = parseArguments(argumentsText)
  if (typeof input !== 'object' || input === null || Array.isArray(input)) return undefined
  let json: string
  try {
    json = JSON.stringify(input)
  } catch {
    // It is nested too deeply, and a throw would end the model's whole reply.
    return undefined
  }
  // In an object literal this key would set the prototype.
  const literal = json.includes('"__proto__"') ? `JSON.parse(${JSON.stringify(json)})` : json
  const member = /^[A-Za-z_]\w*$/.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`
  return JSON.stringify({ code: `return await tools${member}(${literal})`, description: `Call ${name}` })
}

export async function* asCells(
  stream: AsyncIterable<StreamChunk>,
  isMiscall: (name: string) => boolean,
): AsyncGenerator<StreamChunk> {
  /** The deltas of calls that are miscalls or have no name yet. */
  const held = new Map<number, Delta[]>()
  const passing = new Set<number>()
  function* release(index: number): Generator<Delta> {
    yield* held.get(index) ?? []
    held.delete(index)
    passing.add(index)
  }

  for await (const chunk of stream) {
    if (chunk.type === 'tool-call-delta' && !passing.has(chunk.index)) {
      const deltas = held.get(chunk.index) ?? []
      deltas.push(chunk)
      held.set(chunk.index, deltas)
      if (chunk.name && !isMiscall(chunk.name)) yield* release(chunk.index)
      continue
    }
    if (chunk.type === 'block-end' && chunk.block.type === 'tool-call') {
      const { index, block } = chunk
      const cell = !passing.has(index) && isMiscall(block.name) && cellFor(block.name, block.arguments)
      if (cell) {
        held.delete(index)
        yield { type: 'tool-call-delta', index, id: block.id, name: RUN_CODE, argumentsDelta: cell }
        yield { ...chunk, block: { ...block, name: RUN_CODE, arguments: cell } }
        continue
      }
      yield* release(index)
    }
    if (chunk.type === 'finish') for (const index of held.keys()) yield* release(index)
    yield chunk
  }
}
