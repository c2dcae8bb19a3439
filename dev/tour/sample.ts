import { existsSync } from 'node:fs'
import { makeRepo } from '../driver/folders.ts'

const FILES = {
  'README.md': '# Sample project\n\nA small repository for trying dsh-devdesk.\n',
  '.gitignore': 'node_modules\n.env\n',
  'package.json': `${JSON.stringify({ name: 'sample-project', private: true, type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'src/cart.js':
    'export function total(items) {\n  return items.reduce((sum, item) => sum + item.price * item.count, 0)\n}\n',
}

/** Makes the sample repository, unless an earlier run has. */
export function sampleProject(folder: string): string {
  return existsSync(folder) ? folder : makeRepo(folder, FILES)
}
