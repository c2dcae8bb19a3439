/** Every side chat's record, in memory for the hooks that run on each step, and written through to the store. */
import * as z from 'zod'
import type { Format, Store } from '../../platform/host/store.ts'

const schema = z.object({
  id: z.string(),
  parent: z.string(),
  context: z.enum(['full', 'digest']),
  /** Where its own log starts, and how much of the parent's it had inherited by then. */
  start: z.int().nonnegative(),
  parentEnd: z.int().nonnegative(),
  title: z.string().optional(),
  role: z.string().optional(),
  /** Set by the flow that made it. */
  kind: z.string().optional(),
  state: z.enum(['open', 'closed', 'promoted']),
  unread: z.boolean(),
  createdAt: z.number(),
  usedAt: z.number(),
})

export type SideRecord = z.infer<typeof schema>

const FORMAT: Format<SideRecord> = { name: 'side-chats', version: 1, schema }

export interface Records {
  get(id: string): SideRecord | undefined
  /** Oldest first. */
  of(parent: string): SideRecord[]
  all(): SideRecord[]
  /** Takes effect at once, and is undone if it cannot be stored. */
  put(record: SideRecord): Promise<void>
  update(id: string, change: Partial<SideRecord>): Promise<void>
  /** Changes it in memory only, so that a crash undoes the change. */
  hold(id: string, change: Partial<SideRecord>): void
  delete(id: string): Promise<void>
}

export async function loadRecords(store: Store, changed: (parent: string) => void): Promise<Records> {
  const stored = store.collection(FORMAT)
  const records = await stored.all()
  const set = (id: string, parent: string, record: SideRecord | undefined): void => {
    if (record) records.set(id, record)
    else records.delete(id)
    changed(parent)
  }
  const put = async (record: SideRecord): Promise<void> => {
    const before = records.get(record.id)
    set(record.id, record.parent, record)
    try {
      await stored.put(record.id, record)
    } catch (error) {
      if (records.get(record.id) === record) set(record.id, record.parent, before)
      throw error
    }
  }
  const all = (): SideRecord[] => [...records.values()]
  return {
    get: (id) => records.get(id),
    of: (parent) =>
      all()
        .filter((record) => record.parent === parent)
        .sort((a, b) => a.createdAt - b.createdAt),
    all,
    put,
    async update(id, change) {
      const record = records.get(id)
      if (record) await put({ ...record, ...change })
    },
    hold(id, change) {
      const record = records.get(id)
      if (record) set(id, record.parent, { ...record, ...change })
    },
    async delete(id) {
      const record = records.get(id)
      if (!record) return
      await stored.delete(id)
      set(id, record.parent, undefined)
    },
  }
}
