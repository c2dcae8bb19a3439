import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { scratchFolder, writeFiles } from '../../../../dev/driver/folders.ts'
import { cachesFor } from './caches.ts'
import { suggestFor } from './managers.ts'

const home = scratchFolder('caches')
afterAll(() => rmSync(home, { recursive: true }))
const machine = (env = {}) => ({ home, neutral: home, env: { HOME: home, PATH: process.env.PATH, ...env } })

test.each([
  [['package.json'], ''],
  [['package-lock.json', 'pnpm-lock.yaml'], 'pnpm install --frozen-lockfile'],
  [['yarn.lock', '.yarnrc.yml'], 'yarn install --immutable'],
  [['Cargo.lock', 'uv.lock', 'package-lock.json'], 'npm ci && uv sync --frozen && cargo fetch --locked'],
])('%j suggests "%s"', (names, command) => {
  const folder = join(home, 'projects', names.join(' '))
  writeFiles(folder, Object.fromEntries(names.map((name) => [name, ''])))
  expect(suggestFor(folder)).toBe(command)
})

test("only the caches of the managers that are named, as the user's own configuration has them", async () => {
  writeFiles(home, { '.npmrc': `\uFEFFfund=false\r\ncache=${home}/缓存 2\r\n` })
  expect(await cachesFor('npm ci&&cargo fetch', machine())).toEqual(
    ['缓存 2/_cacache', '缓存 2/_logs', '.cargo/registry', '.cargo/git'].map((name) => join(home, name)),
  )
  expect(await cachesFor('make npm-like', machine())).toEqual([])
})

test('pnpm gets its store in each layout, and not the cache that holds `dlx`', async () => {
  writeFiles(home, { 'pnpm 仓库/v10/index': '', 'pnpm 仓库/notes/a': '' })
  const folders = await cachesFor('pnpm install', machine({ pnpm_config_store_dir: join(home, 'pnpm 仓库') }))
  expect(folders).toEqual(['v11', 'v10'].map((name) => join(home, 'pnpm 仓库', name)))
})

test('a cache that is relative, or holds the home folder, is not granted', async () => {
  for (const DENO_DIR of ['cache', '', home, '/'])
    expect(await cachesFor('deno install', machine({ DENO_DIR }))).toEqual([])
})
