/** esbuild's settings for each side. */
import { readFile } from 'node:fs/promises'
import { transform, type BuildOptions, type Plugin } from 'esbuild'
import { ROOT } from '../paths.js'
import { inlineIcons } from './icons.ts'

const BROWSERS = ['chrome120', 'firefox121', 'safari17.4']

const cssAsText: Plugin = {
  name: 'css-as-text',
  setup: (build) =>
    build.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path, 'utf8'), { loader: 'css', minify: true, target: BROWSERS })
      return { contents: code, loader: 'text' }
    }),
}

/** Our components must run on the React that DSH's page has loaded. */
const hostReact: Plugin = {
  name: 'host-react',
  setup(build) {
    build.onResolve({ filter: /^react(-dom)?(\/(jsx-runtime|client))?$/ }, ({ path }) => ({
      path,
      namespace: 'shared',
    }))
    build.onLoad({ filter: /./, namespace: 'shared' }, ({ path }) => ({
      contents: `module.exports = __dshDevdeskRequire(${JSON.stringify(path)})`,
    }))
  },
}

const common = {
  absWorkingDir: ROOT,
  bundle: true,
  metafile: true,
  charset: 'utf8',
  legalComments: 'none',
  logLevel: 'warning',
} as const

export const forNode = {
  ...common,
  platform: 'node',
  format: 'esm',
  target: 'node22.19',
  // Names stay, for readable stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  external: ['@deepseek-ai/*', 'bufferutil', 'utf-8-validate'],
  // Bundled CommonJS libraries expect these.
  banner: {
    js: `import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url),__filename=import.meta.filename;`,
  },
} satisfies BuildOptions

/** The kernel starts for every chat: ES modules shake down to less code, and ASCII source takes half the memory. */
export const forKernel = {
  ...forNode,
  entryPoints: { kernel: 'src/repl/kernel/main.ts' },
  splitting: true,
  mainFields: ['module', 'main'],
  charset: 'ascii',
} satisfies BuildOptions

export const forBrowser = {
  ...common,
  platform: 'browser',
  format: 'esm',
  target: BROWSERS,
  minify: true,
  jsx: 'automatic',
  loader: { '.wasm': 'file' },
  plugins: [cssAsText, hostReact, inlineIcons],
} satisfies BuildOptions
