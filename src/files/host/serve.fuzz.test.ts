import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { scratchFolder, writeFiles } from '../../../dev/driver/folders.ts'
import { fileName } from '../../../tests/support/file-names.ts'
import { runs } from '../../../tests/support/fuzz.ts'
import { readFile, serveRaw } from './viewing.ts'

const folder = scratchFolder('fuzz')
const server = createServer((incoming, outgoing) => {
  Promise.resolve()
    .then(() => serveRaw({ incoming, outgoing }))
    .catch((error) => outgoing.writeHead(error.status ?? 500).end())
})
await once(server.listen(0, '127.0.0.1'), 'listening')
afterAll(() => {
  server.close().closeAllConnections()
  rmSync(folder, { recursive: true })
})

async function get(encoded, headers = {}) {
  const response = await fetch(`http://127.0.0.1:${server.address().port}/raw${folder}/${encoded}`, { headers })
  return { status: response.status, range: response.headers.get('content-range'), body: await response.text() }
}

test('whatever the Range header, the answer is the whole file, the part that it states, or a refusal', async () => {
  const number = fc.oneof(fc.nat(12).map(String), fc.constantFrom('', '1e1', '0x1', '-1', ' ', '9'.repeat(400)))
  const parts = fc.array(
    fc.tuple(number, number).map((ends) => ends.join('-')),
    { maxLength: 2 },
  )
  const header = fc.tuple(fc.constantFrom('bytes=', 'BYTES=', 'lines=', '=', ''), parts).map((each) => each.join(''))
  const property = fc.asyncProperty(fileName, fc.nat(10), header, async (name, size, range) => {
    const content = '0123456789'.slice(0, size)
    writeFiles(folder, { [name]: content })
    const answer = await get(encodeURIComponent(name), { range })
    const [start = 0, end = 0] = answer.range?.match(/\d+/g).map(Number) ?? []
    expect([
      { status: 200, range: null, body: content },
      { status: 206, range: `bytes ${start}-${Math.min(end, size - 1)}/${size}`, body: content.slice(start, end + 1) },
      ...(/^bytes=/i.test(range) ? [{ status: 416, range: `bytes */${size}`, body: '' }] : []),
    ]).toContainEqual(answer)
  })
  await fc.assert(property, { ...runs(100), examples: [['a', 10, `bytes=${'0-,'.repeat(5000)}`]] })
})

test('an address that names no file is refused', async () => {
  const unit = fc.constantFrom('%', '%00', '%ff', '%2F', '%E4%B8', '~', 'x'.repeat(300), '/', '?')
  const property = fc.asyncProperty(fc.string({ unit }), async (rest) => {
    expect([400, 404, 422]).toContain((await get(`none${rest}`)).status)
  })
  await fc.assert(property, runs(50))
})

test('text reads the same in each encoding that has a byte-order mark', async () => {
  const saved = fc.constantFrom(
    (text) => Buffer.from(text),
    (text) => Buffer.from(text, 'utf16le'),
    (text) => Buffer.from(text, 'utf16le').swap16(),
  )
  const property = fc.asyncProperty(fc.string({ unit: 'binary' }), saved, async (text, save) => {
    writeFiles(folder, { 'saved.txt': save(`\uFEFF${text}`) })
    expect(await readFile(join(folder, 'saved.txt'))).toMatchObject({ kind: 'text', content: text })
  })
  await fc.assert(property, runs(50))
})
