import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, rmSync, statSync, truncateSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join, relative } from 'node:path'
import { afterAll, expect, test, vi } from 'vitest'
import { scratchFolder, writeFiles } from '../../../dev/driver/folders.ts'
import { createScope } from '../../platform/scope.ts'
import { readFile, serveRaw, watchFile } from './viewing.ts'

const folder = scratchFolder('viewing')
writeFiles(folder, {
  'plain.ts': 'a\r\n你好',
  'bom.txt': '\uFEFFa\r\n你好',
  'wide.txt': Buffer.from('\uFEFFa\r\n你好', 'utf16le'),
  'colour.log': '\x1b[31mred\x1b[0m\x07\b',
  'a b#%.PNG': 'png',
  'a.pdf': 'pdf',
  'a.flac': 'flac',
  'a.mov': 'mov',
  'a.svg': '<svg/>',
  'a.html': '0123456789',
  'a.bin': Buffer.from([1, 0, 2]),
  'huge.mp4': '',
  empty: '',
})
const server = createServer((incoming, outgoing) => {
  Promise.resolve()
    .then(() => serveRaw({ incoming, outgoing }))
    .catch((error) => outgoing.writeHead(error.status).end(error.message))
})
await once(server.listen(0, '127.0.0.1'), 'listening')
afterAll(() => {
  server.close().closeAllConnections()
  rmSync(folder, { recursive: true })
})
const get = (name, headers = {}) =>
  fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}/raw${folder}/${name}`, { headers })

test('readFile gives text however it was saved, media as a data URL, and only the size of anything else', async () => {
  for (const name of ['plain.ts', 'bom.txt', 'wide.txt'])
    expect(await readFile(name, folder)).toMatchObject({ path: join(folder, name), kind: 'text', content: 'a\r\n你好' })
  const kinds = await Promise.all(
    ['colour.log', 'empty', 'a b#%.PNG', 'a.pdf', 'a.flac', 'a.mov'].map((name) => readFile(name, folder)),
  )
  expect(kinds.map(({ kind, dataUrl }) => `${kind} ${dataUrl}`)).toEqual([
    'text undefined',
    'text undefined',
    'image data:image/png;base64,cG5n',
    'pdf data:application/pdf;base64,cGRm',
    'audio data:audio/flac;base64,ZmxhYw==',
    'video data:video/quicktime;base64,bW92',
  ])
  expect(await readFile('a.bin', folder)).toEqual({ path: join(folder, 'a.bin'), content: '', kind: 'binary', size: 3 })
})

test('a tilde is home, and a relative path starts from the host’s folder by default', async () => {
  vi.stubEnv('HOME', folder)
  const found = [
    await readFile('~/empty'),
    await readFile('empty', '~'),
    await readFile(relative('.', join(folder, 'empty'))),
  ]
  vi.unstubAllEnvs()
  expect(found.map(({ path }) => path)).toEqual(found.map(() => join(folder, 'empty')))
})

test('each file that cannot be read is refused with its cause', async () => {
  execFileSync('mkfifo', [join(folder, 'pipe')])
  truncateSync(join(folder, 'huge.mp4'), 65 * 2 ** 20)
  const causes = {
    pipe: 'named pipe',
    '.': 'is a folder',
    absent: 'does not exist',
    'huge.mp4': '64 MiB',
    'a\0': 'NUL',
  }
  for (const [name, cause] of Object.entries(causes)) await expect(readFile(name, folder)).rejects.toThrow(cause)
})

test('content is served by range, and markup only ever as text or an image', async () => {
  const part = await get('a.html', { range: 'bytes=2-4' })
  expect([part.status, part.headers.get('content-range'), await part.text()]).toEqual([206, 'bytes 2-4/10', '234'])
  expect(await (await get('a.html', { range: 'bytes=-2' })).text()).toBe('89')
  expect((await get('a.html', { range: 'bytes=20-' })).status).toBe(416)
  expect(await (await get(encodeURIComponent('a b#%.PNG'), { range: 'nonsense' })).text()).toBe('png')
  const typeOf = async (name, destination) => {
    const response = await get(name, { 'sec-fetch-dest': destination })
    await response.text()
    return response.headers.get('content-type')!.split(';')[0]
  }
  expect([await typeOf('a.html', 'iframe'), await typeOf('a.svg', 'document'), await typeOf('a.svg', 'image')]).toEqual(
    ['text/plain', 'text/plain', 'image/svg+xml'],
  )
  expect(await (await get('%ff')).text()).toContain('does not name a file')
})

test('a large file arrives intact, and a download that is abandoned lets go of its file', async () => {
  const bytes = randomBytes(20_000_000)
  writeFiles(folder, { 'large.mp4': bytes })
  expect(bytes.equals(Buffer.from(await (await get('large.mp4')).arrayBuffer()))).toBe(true)
  await (await get('large.mp4')).body!.cancel()
  const { ino } = statSync(join(folder, 'large.mp4'))
  const isOpen = () =>
    readdirSync('/dev/fd').some((fd) => statSync(`/dev/fd/${fd}`, { throwIfNoEntry: false })?.ino === ino)
  await expect.poll(isOpen, { timeout: 10_000 }).toBe(false)
})

test('a file is followed through the deletion and return of its folder', async () => {
  const scope = createScope(() => {})
  const changed = vi.fn()
  await watchFile(join(folder, 'd/e/f'), scope, changed)
  const create = () => writeFiles(folder, { 'd/e/f': 'x' })
  for (const act of [create, create, () => rmSync(join(folder, 'd'), { recursive: true }), create, create]) {
    changed.mockClear()
    act()
    await expect.poll(() => changed.mock.calls.length, { timeout: 10_000 }).toBeGreaterThan(0)
  }
  await scope.close()
})
