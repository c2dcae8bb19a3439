import { rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { scratchFolder, writeFiles } from '../../../dev/driver/folders.ts'
import { pathInside } from './safe-write.ts'

const root = scratchFolder('links')
const folder = join(root, 'folder')
writeFiles(root, { 'folder/src/a': '', 'outside/b': '' })
symlinkSync('src', join(folder, 'inner'))
symlinkSync('../outside', join(folder, 'outer'))
symlinkSync('../nowhere', join(folder, 'dangling'))
afterAll(() => rmSync(root, { recursive: true }))

test.each([
  ['new/deep/..file', 'new/deep/..file'],
  ['inner/a', 'src/a'],
  ['outer', 'outer'],
])('%s is written at %s', async (path, real) => {
  expect(await pathInside(folder, path)).toBe(join(folder, real))
})

test.each(['../outside/b', 'outer/b', 'outer/new/c', 'dangling/c', '.', join(root, 'folder-twin/a')])(
  '%s is refused',
  async (path) => {
    await expect(pathInside(folder, path)).rejects.toThrow(/outside|ENOENT/)
  },
)
