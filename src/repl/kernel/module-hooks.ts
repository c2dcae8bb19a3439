// Teaches Node's loader what a TypeScript project expects, and to load a project file again after it was edited.
import { readFileSync, statSync } from 'node:fs'
import { createRequire, registerHooks, type LoadHookSync, type ResolveHookSync } from 'node:module'
import { isAbsolute } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { createPathsMatcher, getTsconfig } from 'get-tsconfig'
import { stripTypes } from './compile/typescript.ts'

/** Put before a specifier, resolves it from the chat's folder rather than from the kernel's file. */
export const FROM_CELL = 'from-cell:'

const ENDINGS = ['.ts', '.tsx', '.js', '.mjs', '.jsx', '.json', '/index.ts', '/index.tsx', '/index.js']
const NOT_FOUND = /MODULE_NOT_FOUND|UNSUPPORTED_DIR_IMPORT/

const pathOf = (url: string | undefined): string | undefined =>
  url?.startsWith('file:') ? fileURLToPath(url) : undefined
export const isProjectFile = (url: string): boolean => url.startsWith('file:') && !url.includes('/node_modules/')

function fingerprintOf(path: string): string | undefined {
  try {
    const stats = statSync(path)
    return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined
  } catch {
    return undefined
  }
}

/** The file that a bundler would find: without its extension, by the name of its output, or through `paths`. */
function guessFile(specifier: string, parentUrl: string): string | undefined {
  let bases: string[]
  if (isAbsolute(specifier)) bases = [specifier]
  else if (/^(?:\.|file:)/.test(specifier)) bases = [fileURLToPath(new URL(specifier, parentUrl))]
  else {
    const config = isProjectFile(parentUrl) ? getTsconfig(fileURLToPath(new URL('.', parentUrl))) : null
    bases = (config && createPathsMatcher(config)?.(specifier)) ?? []
  }
  return bases
    .flatMap((base) => [
      base,
      base.replace(/\.([cm]?)js(x?)$/, '.$1ts$2'),
      base.replace(/\.js$/, '.tsx'),
      ...ENDINGS.map((ending) => base + ending),
    ])
    .find((path) => fingerprintOf(path) !== undefined)
}

const MODULE_SYNTAX = /^[ \t\ufeff]*(?:import[\s{*'"]|export[\s{*])/m
const require = createRequire(import.meta.url)

/** `isStale` says that an older version of the file has been loaded. */
function load(isStale: boolean, ...[url, context, next]: Parameters<LoadHookSync>): ReturnType<LoadHookSync> {
  const path = pathOf(url) ?? ''
  // JSON loads with or without `with { type: 'json' }`.
  if (path.endsWith('.json')) return next(url, { ...context, importAttributes: { type: 'json' } })
  const isImport = [...context.conditions].includes('import')
  const [, system, jsx] = /\.(?:([cm]?)ts|([jt]sx))$/.exec(path) ?? []
  const isTyped = system !== undefined || jsx !== undefined
  // `require` drops the version from a URL, so it gets an edited ES module as CommonJS.
  const mustConvert =
    isStale && !isImport && /\.[cm]?[jt]sx?$/.test(path) && MODULE_SYNTAX.test(readFileSync(path, 'utf8'))
  if (!isTyped && !mustConvert) {
    const loaded = next(url, context)
    // Imported afresh, `module.exports = require(…)` would meet an empty stand-in that Node takes for a cycle.
    if (isStale && isImport && loaded.format === 'commonjs') require(path)
    return loaded
  }
  const typed = readFileSync(path, 'utf8')
  const converts = mustConvert || system === 'c'
  const isCommonJs =
    converts || (system !== 'm' && /\b(?:require\(|module\.exports\b)/.test(typed) && !MODULE_SYNTAX.test(typed))
  const source = stripTypes(typed, {
    filePath: path,
    transforms: ['typescript', ...(jsx ? ['jsx' as const] : []), ...(converts ? ['imports' as const] : [])],
    keepUnusedImports: !isTyped,
    jsxRuntime: 'automatic',
    production: true,
    preserveDynamicImport: true,
  })
  const meta = `({url:require("url").pathToFileURL(__filename).href,filename:__filename,dirname:__dirname})`
  return {
    format: isCommonJs ? 'commonjs' : 'module',
    source: converts ? source.replace(/\bimport\.meta(?=\.(?:url|filename|dirname)\b)/g, meta) : source,
    shortCircuit: true,
  }
}

/** Node never forgets an ES module, so a file that must load again gets a new URL. */
export class ModuleHooks {
  /** Every file that was resolved, in order, since it was last forgotten. */
  private readonly files = new Map<string, { fingerprint: string | undefined; importers: Set<string> }>()
  private readonly versions = new Map<string, number>()

  constructor(cellUrl: string) {
    const resolve: ResolveHookSync = (request, context, next) => {
      const fromCell = request.startsWith(FROM_CELL)
      const specifier = fromCell ? request.slice(FROM_CELL.length) : request
      const parentURL = fromCell ? cellUrl : (context.parentURL ?? cellUrl)
      const isImport = [...context.conditions].includes('import')
      let found
      try {
        found = next(specifier, { ...context, parentURL })
      } catch (error) {
        const isMissing = NOT_FOUND.test(String((error as NodeJS.ErrnoException).code))
        const guess = isMissing && parentURL.startsWith('file:') && guessFile(specifier, parentURL)
        if (!guess) throw error
        found = next(isImport ? pathToFileURL(guess).href : guess, { ...context, parentURL })
      }
      const path = pathOf(found.url)
      if (path === undefined) return found
      this.track(path, isProjectFile(found.url), pathOf(parentURL))
      const version = this.versions.get(path)
      return isImport && version && !found.url.includes('?') ? { ...found, url: `${found.url}?v=${version}` } : found
    }
    registerHooks({ resolve, load: (url, ...rest) => load(this.versions.has(pathOf(url) ?? ''), url, ...rest) })
  }

  /** Forgets the project files that changed on disk, and whatever imports them. */
  refresh(): void {
    const changed = [...this.files].filter(
      ([path, { fingerprint }]) => fingerprint && fingerprint !== fingerprintOf(path),
    )
    this.forget(changed.map(([path]) => path))
  }

  /** Returns what to call if the import that starts now fails, since Node would remember the failure for ever. */
  attempt(): () => void {
    const before = this.files.size
    return () => this.forget([...this.files.keys()].slice(before))
  }

  private track(path: string, isEditable: boolean, importer: string | undefined): void {
    let file = this.files.get(path)
    if (!file) {
      file = { fingerprint: isEditable ? fingerprintOf(path) : undefined, importers: new Set() }
      this.files.set(path, file)
    }
    if (importer !== undefined) file.importers.add(importer)
  }

  private forget(paths: string[]): void {
    const stale = new Set(paths)
    // A repeated `require` skips the hooks, and shows only among the module's children.
    for (const module of stale.size > 0 ? Object.values(require.cache) : []) {
      for (const child of module?.children ?? []) this.files.get(child.filename)?.importers.add(module?.filename ?? '')
    }
    for (const path of stale) {
      for (const importer of this.files.get(path)?.importers ?? []) stale.add(importer)
      this.files.delete(path)
      this.versions.set(path, (this.versions.get(path) ?? 0) + 1)
      Reflect.deleteProperty(require.cache, path)
    }
  }
}
