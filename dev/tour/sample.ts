import { existsSync } from 'node:fs'
import { makeRepo } from '../driver/folders.ts'

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`
const name = 'sample-project'

const FILES = {
  'README.md': '# Sample project\n\nA small repository for trying dsh-devdesk.\n',
  '.gitignore': 'node_modules\n.env\n',
  'package.json': json({ name, private: true, type: 'module', scripts: { start: 'node server.js' } }),
  'package-lock.json': json({ name, lockfileVersion: 3, requires: true, packages: { '': { name } } }),
  'server.js': `import { createServer } from 'node:http'

const port = process.env.PORT ?? 3000
createServer((request, response) => response.end(\`Served from \${import.meta.dirname}\\n\`))
  .listen(port, '127.0.0.1', () => console.log(\`http://127.0.0.1:\${port}\`))
`,
}

/** Makes the sample repository, unless an earlier run has. */
export function sampleProject(folder: string): string {
  return existsSync(folder) ? folder : makeRepo(folder, FILES)
}
