/** Finds the contracts of one side, and bundles them with a probe that runs them inside DSH. */
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { build, type BuildOptions } from 'esbuild'

type Side = 'host' | 'client'

const filesOf = (side: Side) =>
  readdirSync(join(import.meta.dirname, side)).filter((file) => file.endsWith('.contract.ts'))
const portOf = (file: string) => file.replace('.contract.ts', '')

/** Each check, as its contract's name and its own. */
export async function checksOf(side: Side, without: string[]): Promise<[string, string][]> {
  const lists = filesOf(side)
    .filter((file) => !without.includes(portOf(file)))
    .map(async (file) => {
      const contract = await import(join(import.meta.dirname, side, file))
      return Object.keys(contract.default).map((name): [string, string] => [portOf(file), name])
    })
  return (await Promise.all(lists)).flat()
}

export async function bundleProbe(side: Side, options: BuildOptions): Promise<string> {
  const files = filesOf(side)
  const contents = [
    `import { probe } from './${side}-probe.ts'`,
    ...files.map((file, at) => `import c${at} from './${side}/${file}'`),
    `export const apply = probe({ ${files.map((file, at) => `'${portOf(file)}': c${at}`).join(', ')} })`,
  ].join('\n')
  const { outputFiles } = await build({
    ...options,
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile: 'probe.js',
    write: false,
    minify: false,
  })
  return outputFiles[0].text
}
