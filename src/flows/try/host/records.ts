/** Which worktree belongs to which attempt. A record is stored before its worktree is complete. */
import * as z from 'zod'
import type { Store } from '../../../platform/host/store.ts'

const schema = z.object({
  branch: z.string(),
  parent: z.string(),
  /** Absent until its side chat is known to exist. */
  id: z.string().optional(),
  adopted: z.boolean(),
  discarded: z.boolean(),
})

export type AttemptRecord = z.infer<typeof schema>

export interface Records {
  all(): AttemptRecord[]
  /** By side chat or by branch. */
  find(key: string): AttemptRecord | undefined
  put(record: AttemptRecord): Promise<void>
  update(branch: string, change: Partial<AttemptRecord>): Promise<void>
  delete(branch: string): Promise<void>
}

export async function loadRecords(store: Store, changed: () => void): Promise<Records> {
  const stored = store.collection({ name: 'attempts', version: 1, schema })
  const records = await stored.all()
  const all = (): AttemptRecord[] => [...records.values()]
  function put(record: AttemptRecord): Promise<void> {
    records.set(record.branch, record)
    changed()
    return stored.put(record.branch, record)
  }
  return {
    all,
    put,
    find: (key) => records.get(key) ?? all().find(({ id }) => id === key),
    async update(branch, change) {
      const record = records.get(branch)
      if (record) await put({ ...record, ...change })
    },
    async delete(branch) {
      records.delete(branch)
      await stored.delete(branch)
    },
  }
}
