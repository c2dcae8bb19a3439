/** Every way into the host half, found in the source, so that a new one is tested without being listed here. */
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from '../../dev/paths.js'
import { PREFIX } from '../../src/worktree/host/routes.ts'

/** A feature's id is its folder's name. */
const idOf = (file: string) => /^src\/(?:flows\/)?([^/.]+)/.exec(file)[1]
const sources = globSync('src/**/*.ts', { cwd: ROOT })
  .filter((file) => !/\.test\.ts$|^src\/dsh\//.test(file))
  .sort()
  .map((file) => ({ file, id: idOf(file), code: readFileSync(join(ROOT, file), 'utf8') }))
const found = (pattern: RegExp) =>
  sources.flatMap(({ id, code }) => [...code.matchAll(pattern)].map(([, ...groups]) => [id, ...groups]))

const protocols = sources.filter(({ file }) => file.endsWith('/protocol.ts'))
const declared = protocols.map(async ({ id, file }) =>
  Object.values<object>(await import(join(ROOT, file)))
    .flatMap((value) => Object.entries(value))
    .map(([name, entry]) => ({ id, name, kind: entry?.kind, input: entry?.input })),
)
const entries = (await Promise.all(declared)).flat()
export const calls = entries.filter(({ kind }) => kind === 'call')
export const feeds = entries.filter(({ kind }) => kind === 'feed')

const PREFIXES = { worktree: PREFIX, platform: '/devdesk/assets' }
export const routes = found(/\brouter\.(get|put|post|patch|delete)\(\s*'([^']+)'/g).map(([id, method, path]) => ({
  method: method.toUpperCase(),
  path: (PREFIXES[id] ?? `/devdesk/${id}`) + path,
}))
export const sockets = found(/\btransport\.socket\(\s*'([^']+)'/g).map((parts) => parts.join('/'))

const named = (marker: RegExp) => (name: string) =>
  sources.some(({ code }) => marker.test(code) && code.includes(`'${name}'`))
export const isOurTool = (name: string) => name.endsWith('run_code') || named(/\bprompt\.tool\(/)(name)
export const isOurCommand = named(/\bcommands\.add\(/)
