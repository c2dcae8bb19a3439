/** The types that DSH checks on every call. Its refusal names only the parameter, so ranges are checked later. */
import * as z from 'zod'
import { SIGNALS } from '../../terminal/limits.ts'
import type { TerminalPanelMethods as Methods } from './types.ts'

const text = z.string()
const number = z.number()
const ok = z.object({ ok: z.literal(true) })
const spawned = z.object({ id: text, pid: number, shell: text })
const status = z.union([
  z.object({ kind: z.literal('running') }),
  z.object({ kind: z.literal('exited'), exitCode: number.nullable(), signal: text.nullable() }),
])
const kind = z.enum(['text', 'image', 'pdf', 'audio', 'video', 'binary'])

const SCHEMAS: { [Name in keyof Methods]: { args: z.ZodType[]; result: z.ZodType<ReturnType<Methods[Name]>> } } = {
  spawn: {
    args: [z.object({ argv: z.array(text), cwd: text, rows: number, cols: number, name: text.optional() })],
    result: spawned,
  },
  write: { args: [text, text, z.boolean()], result: ok },
  read: { args: [text], result: z.object({ delta: text, status }) },
  signal: { args: [text, z.enum(SIGNALS)], result: z.object({ delivered: z.literal(true), targetPgid: number }) },
  terminate: { args: [text], result: ok },
  list: {
    args: [],
    result: z.object({ sessions: z.array(spawned.extend({ name: text.optional(), cwd: text, status })) }),
  },
  dispose: { args: [text], result: ok },
  resize: { args: [text, number, number], result: ok },
  readFile: {
    args: [text, text.optional()],
    result: z.object({ path: text, content: text, kind, dataUrl: text.optional(), size: number.optional() }),
  },
}

export function schemaOf(method: string, index?: number): z.ZodType {
  const { args, result } = SCHEMAS[method as keyof Methods]
  return args[index ?? -1] ?? result
}
