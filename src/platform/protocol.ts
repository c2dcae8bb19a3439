import * as z from 'zod'
import { call, feed } from './api.ts'
import type { FailureBody, Localized } from './failure.ts'
import type { Status } from './runtime.ts'
import type { SettingsSpec, Values } from './settings.ts'

export interface PlatformState {
  /** By the id of each feature and flow. */
  statuses: Record<string, Status>
  settings: Record<string, Values>
  /** Stored files and configuration that could not be used. */
  problems: Localized[]
}

const trouble = z.object({ state: z.enum(['unavailable', 'failed']), reason: z.string().max(2000) })

export const platformApi = {
  state: feed<PlatformState>(),
  describe: call(z.object({})).returns<PlatformState & { specs: Record<string, SettingsSpec> }>(),
  /** A page tells what it could not start, for bug reports. */
  reportPage: call(z.object({ troubles: z.array(z.tuple([z.string().max(100), trouble])).max(100) })).returns<void>(),
  configure: call(z.object({ feature: z.string(), values: z.record(z.string(), z.unknown()) })).returns<Values>(),
}

/** A feed is named `<feature>/<name>`. */
export const feedRequest = z.object({
  op: z.enum(['follow', 'leave']),
  feed: z.string().max(200),
  key: z.string().max(8192),
})
export type FeedRequest = z.infer<typeof feedRequest>
export type FeedUpdate = { feed: string; key: string; value?: unknown; error?: FailureBody }
