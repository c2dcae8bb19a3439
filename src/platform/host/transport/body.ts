/** Reads a request's JSON body: capped, parsed and validated, with a 4xx failure that names the cause. */
import type { IncomingMessage } from 'node:http'
import * as z from 'zod'
import { Failure, messageOf } from '../../failure.ts'

export const MAX_BODY_BYTES = 1024 * 1024
const MAX_CAUSE_CHARS = 1000

function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const cause = z.prettifyError(parsed.error).slice(0, MAX_CAUSE_CHARS)
  throw new Failure(400, 'bad-input', { en: `The input is not valid: ${cause}`, zh: `输入无效：${cause}` })
}

/** An empty body reads as `{}`. */
export async function readBody<Schema extends z.ZodType>(
  request: IncomingMessage,
  schema: Schema,
  maxBytes = MAX_BODY_BYTES,
): Promise<z.output<Schema>> {
  const chunks: Buffer[] = []
  let size = 0
  // Destroying the request would close the socket before the refusal is sent.
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > maxBytes)
      throw new Failure(413, 'too-large', {
        en: `The body is over ${maxBytes} bytes.`,
        zh: `请求体超过 ${maxBytes} 字节。`,
      })
    chunks.push(chunk)
  }
  let value: unknown
  try {
    value = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)) || '{}')
  } catch (error) {
    const cause = messageOf(error)
    throw new Failure(400, 'bad-json', { en: `The body is not JSON: ${cause}`, zh: `请求体不是 JSON：${cause}` })
  }
  return parseInput(schema, value)
}
