import { execFileSync } from 'node:child_process'
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ROOT } from '../paths.js'
import { build } from './build.ts'

/** Builds the package and gives the path of its tarball. It is staged elsewhere, so that runs cannot disturb each other. */
export async function pack(destination = join(ROOT, 'dist')): Promise<string> {
  const stage = await mkdtemp(join(tmpdir(), 'devdesk-pack-'))
  try {
    const {
      scripts: _scripts,
      devDependencies: _tools,
      ...manifest
    } = JSON.parse(await readFile(join(ROOT, 'package.json'), 'utf8')) as {
      name: string
      version: string
      files: string[]
      [field: string]: unknown
    }
    await writeFile(join(stage, 'package.json'), JSON.stringify(manifest, null, 2))
    const copied = ['README.md', 'LICENSE', ...manifest.files.filter((name) => name !== 'lib')]
    await Promise.all([
      build(join(stage, 'lib')),
      ...copied.map((name) => cp(join(ROOT, name), join(stage, name), { recursive: true })),
    ])
    await mkdir(destination, { recursive: true })
    execFileSync('npm', ['pack', '--loglevel=error', '--pack-destination', destination], {
      cwd: stage,
      shell: process.platform === 'win32',
    })
    return join(destination, `${manifest.name}-${manifest.version}.tgz`)
  } finally {
    await rm(stage, { recursive: true, force: true })
  }
}
