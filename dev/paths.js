import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

/** The checkout. */
export const ROOT = resolve(fileURLToPath(import.meta.url), '../..')

/** Toolchains, the DSH home of `npm start` and the tests' folders. Not the system's temp folder, which DSH's sandbox leaves writable. */
export const CACHE =
  process.env.DEVDESK_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'dsh-devdesk')
