// What crosses between the host and a kernel process. Messages are lines of JSON. The kernel runs the model's code, so
// the host parses all that it sends with these schemas. The kernel imports only the types, and never loads zod.
import * as z from 'zod'

export interface ToolDescription {
  name: string
  description?: string
  /** JSON Schema of the arguments. */
  parameters?: unknown
  /** JSON Schema of the result. */
  returns?: unknown
}

export type Request =
  /** `tools` is left out while it is the same as for the previous cell. */
  | {
      type: 'run'
      id: number
      cell: number
      code: string
      outputChars: number
      tools?: readonly ToolDescription[]
      env?: Record<string, string>
    }
  | { type: 'reply'; call: number; value?: unknown; error?: string }
  | { type: 'snapshot'; id: number; maxBytes: number; firm: boolean }
  /** The snapshot's `size` bytes follow on the bulk channel. */
  | { type: 'restore'; id: number; size: number }
  | { type: 'variables'; id: number; maxBytes: number }

/** Read by the watchdog thread, so it is heard while the main thread is busy. */
export type Control =
  /** Ends request `id`. The watchdog answers with an empty line once it has ended and its child processes are gone. */
  | { type: 'interrupt'; id: number; cell: number }
  /** Snapshots and listings up to `id` give way, because a cell is waiting. */
  | { type: 'yield'; id: number }

const id = z.int().nonnegative()
const clipped = (maxChars: number) => z.string().transform((text) => text.slice(0, maxChars))
const label = clipped(1000)

const lost = z.object({ name: label, reason: label })
/** A binding that a snapshot does not hold. `reason` is an English phrase such as "holds a Promise". */
export type Lost = z.infer<typeof lost>

const variable = z.object({
  name: label,
  /** `number`, `function`, `class`, `Map`, the name of a class, and so on. */
  type: label,
  preview: label,
  imported: z.boolean(),
  /** Whether it would be back after a restart. Absent when there was no time to find out. */
  survives: z.boolean().optional(),
  reason: label.optional(),
})
export type Variable = z.infer<typeof variable>

const restored = z.object({
  /** The number of the last cell that ran before the snapshot. */
  cell: id,
  names: z.array(label),
  /** What the snapshot left out, and what could not be brought back now. */
  lost: z.array(lost),
  /** Project files and packages that were loaded again, so that any state inside them starts afresh. */
  reloaded: z.array(label),
})
export type Restored = z.infer<typeof restored>

const done = z.object({
  type: z.literal('done'),
  id,
  value: z.string().optional(),
  /** The value is the last expression, which is shown only when the cell printed nothing. */
  implicit: z.boolean().optional(),
  error: z.string().optional(),
  /** It did not compile, so nothing ran. */
  rejected: z.boolean().optional(),
  /** Inserting `text` at offset `at` makes the rejected cell parse. */
  closing: z.object({ at: id, text: z.string().max(4) }).optional(),
  stopped: z.boolean().optional(),
  kept: z.array(label).optional(),
  unset: z.array(label).optional(),
  notes: z.array(clipped(4000)).max(20),
})
export type Done = z.infer<typeof done>

export const kernelMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('call'), id, call: id, name: label, args: z.unknown() }),
  done,
  /** Its `size` bytes follow on the bulk channel. */
  z.object({ type: z.literal('snapshot'), id, size: id, cell: id, lost: z.array(lost) }),
  z.object({ type: z.literal('restored'), id, restored }),
  z.object({ type: z.literal('variables'), id, variables: z.array(variable) }),
  z.object({ type: z.literal('yielded'), id }),
  z.object({ type: z.literal('failed'), id, message: label }),
])
export type KernelMessage = z.infer<typeof kernelMessage>
