import { readFile, realpath } from 'node:fs/promises'
import { findPackageJSON } from 'node:module'
import { pathToFileURL } from 'node:url'
import type { AboutPort } from '../../ports/host/about.ts'
import type { Adapter } from '../adapter.ts'

/** No service gives the version, so it is that of the package whose script started this process. */
async function version(): Promise<string | undefined> {
  const script = pathToFileURL(await realpath(process.argv[1] ?? ''))
  const manifest = findPackageJSON(script, script) ?? ''
  const { name, version } = JSON.parse(await readFile(manifest, 'utf8')) as { name?: string; version?: string }
  return version && `${version} (${name})`
}

export const about: Adapter<AboutPort> = {
  needs: [],
  open: () => ({ version: () => version().catch(() => undefined) }),
}
