/** The licences of the libraries that the build has bundled. */
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Metafile } from 'esbuild'
import { ROOT } from '../paths.js'
import { ICON_LIBRARY } from './icons.ts'

async function notice(folder: string): Promise<string> {
  const manifest = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')) as Record<string, string>
  const files = (await readdir(folder)).filter((name) => /^(licen[cs]e|copying|notice)/i.test(name))
  const texts = await Promise.all(files.map((name) => readFile(join(folder, name), 'utf8')))
  return [`${manifest.name} ${manifest.version} (${manifest.license})`, ...texts].join('\n\n')
}

export async function licenceNotices(metafiles: Metafile[]): Promise<string> {
  const inputs = metafiles.flatMap((metafile) => Object.keys(metafile.inputs))
  const folders = new Set(inputs.flatMap((file) => /^[^:]*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []))
  const notices = await Promise.all([...folders.add(ICON_LIBRARY)].sort().map((folder) => notice(join(ROOT, folder))))
  return notices.join(`\n${'-'.repeat(80)}\n`)
}
