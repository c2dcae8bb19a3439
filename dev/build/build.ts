/** Builds the package's `lib/`. Every library is bundled, so installing it fetches and compiles nothing. */
import { copyFile, rm, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { build as bundle, type Metafile } from 'esbuild'
import { ROOT } from '../paths.js'
import { forBrowser, forKernel, forNode } from './bundlers.ts'
import { licenceNotices } from './licences.ts'

/** The entry point's file and every file that it imports statically: what a page loads at once. */
function eagerFiles({ outputs }: Metafile, entryPoint: string): string[] {
  const files = new Set(Object.keys(outputs).filter((file) => outputs[file]?.entryPoint === entryPoint))
  for (const file of files) {
    for (const { path, kind } of outputs[file]?.imports ?? []) if (kind === 'import-statement') files.add(path)
  }
  return [...files].map((file) => basename(file))
}

async function buildBrowser(lib: string): Promise<Metafile> {
  const names = { entryNames: '[name]-[hash]', chunkNames: '[hash]', assetNames: '[name]-[hash]' }
  const { metafile } = await bundle({
    ...forBrowser,
    ...names,
    entryPoints: ['src/client.ts'],
    splitting: true,
    outdir: join(lib, 'web'),
  })
  await bundle({
    ...forBrowser,
    format: 'iife',
    entryPoints: ['src/dsh/common/client/loader.ts'],
    define: { ENTRY_FILES: JSON.stringify(eagerFiles(metafile, 'src/client.ts')) },
    outfile: join(lib, 'client.js'),
  })
  return metafile
}

export async function build(lib = join(ROOT, 'lib')): Promise<Metafile[]> {
  await rm(lib, { recursive: true, force: true })
  const node = async (entryPoints: Record<string, string>): Promise<Metafile> =>
    (await bundle({ ...forNode, entryPoints, splitting: true, outdir: lib })).metafile
  const metafiles = await Promise.all([
    buildBrowser(lib),
    node({ host: 'src/host.ts', typert: 'src/typert.ts' }),
    node({ 'program-runner': 'src/platform/host/program-runner-main.ts' }),
    bundle({ ...forKernel, outdir: lib }).then(({ metafile }) => metafile),
  ])
  await copyFile(join(ROOT, 'src/flows/terminal-panel/types.ts'), join(lib, 'types.d.ts'))
  await writeFile(join(lib, 'types.js'), 'export {}\n')
  await writeFile(join(lib, 'THIRD-PARTY-NOTICES.txt'), await licenceNotices(metafiles))
  return metafiles
}
