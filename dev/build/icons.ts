/**
 * Gives each module its own copy of the `lucide-react` icons that it imports. Through the library's index, esbuild
 * would put every icon used anywhere into a chunk that loads with the page.
 */
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Plugin } from 'esbuild'
import { ROOT } from '../paths.js'

export const ICON_LIBRARY = 'node_modules/lucide-react'
const MODULES = join(ROOT, ICON_LIBRARY, 'dist/esm')

/** `svg.lucide` in base.css gives the size and the stroke. */
const FACTORY = `import { createElement as h } from 'react'
export default (shapes) => ({ children, ...props }) =>
  h('svg', { className: 'lucide', viewBox: '0 0 24 24', 'aria-hidden': !props['aria-label'], ...props }, ...shapes.map((shape) => h(...shape)), children)`

/** Read as text, since importing it would load React and every icon. */
async function shapesOf(index: string, name: string): Promise<string> {
  const [, file] = new RegExp(`default as ${name}\\b.* from '(.+)'`).exec(index) ?? []
  if (!file) throw new Error(`lucide-react has no icon named ${name}.`)
  const source = await readFile(new URL(file, pathToFileURL(`${MODULES}/`)), 'utf8')
  const [, shapes] = /node: (\[[^]*?\]\s*\]),?\n(?:\}|  \w+:)/.exec(source) ?? []
  if (!shapes) throw new Error(`The shapes of the icon ${name} were not found in ${file}.`)
  return shapes.replace(/,\s*key: "\w+"/g, '')
}

export const inlineIcons: Plugin = {
  name: 'inline-icons',
  async setup(build) {
    const index = await readFile(join(MODULES, 'lucide-react.mjs'), 'utf8')
    build.onResolve({ filter: /^lucide-react$/ }, ({ importer }) => ({ path: importer, namespace: 'icons' }))
    build.onResolve({ filter: /^icon-factory$/ }, ({ path }) => ({ path, namespace: 'icons' }))
    build.onLoad({ filter: /./, namespace: 'icons' }, async ({ path }) => {
      if (path === 'icon-factory') return { contents: FACTORY }
      const [, list = ''] = /import \{([^}]*)\} from 'lucide-react'/.exec(await readFile(path, 'utf8')) ?? []
      const names = list.split(',').flatMap((entry) => /^\s*([A-Z]\w*)/.exec(entry)?.[1] ?? [])
      const icons = await Promise.all(
        names.map(async (name) => `export const ${name} = icon(${await shapesOf(index, name)})`),
      )
      return { contents: ["import icon from 'icon-factory'", ...icons].join('\n') }
    })
  },
}
