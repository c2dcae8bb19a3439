import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import * as z from 'zod'
import { runs } from '../../../tests/support/fuzz.ts'
import { createStore, fileNameOf } from './store.ts'

const WHOLE = Buffer.from('{"version":1,"data":"记录"}')

async function withStore(job) {
  const root = mkdtempSync(join(tmpdir(), 'store-'))
  const problems: unknown[] = []
  const store = createStore(root, (problem) => problems.push(problem))
  const folder = join(root, 'notes')
  mkdirSync(folder)
  try {
    await job({ records: store.collection({ name: 'notes', version: 1, schema: z.string() }), folder, problems })
  } finally {
    rmSync(root, { recursive: true })
  }
}

test('any key becomes one lower-case path segment that gives the key back', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (key) => {
      expect(fileNameOf(key)).toMatch(/^[a-z0-9_%-]*$/)
      expect(decodeURIComponent(fileNameOf(key))).toBe(key)
    }),
    runs(100),
  )
})

test('a damaged record is reported, never misread, and outlasts the next write', async () => {
  const place = fc.nat(WHOLE.length - 1)
  const damaged = fc.oneof(
    place.map((length) => WHOLE.subarray(0, length)),
    place.map((at) => Buffer.from(WHOLE.with(at, 0xff))),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc
      .record({ version: fc.oneof(fc.nat(3), fc.jsonValue()), data: fc.nat() })
      .map((it) => Buffer.from(JSON.stringify(it))),
  )
  await fc.assert(
    fc.asyncProperty(damaged, (bytes) =>
      withStore(async ({ records, folder, problems }) => {
        writeFileSync(join(folder, 'a.json'), bytes)
        expect([await records.all(), problems.length]).toEqual([new Map(), 1])
        await records.put('a', 'new').catch(() => {})
        expect(readdirSync(folder).map((name) => readFileSync(join(folder, name)))).toContainEqual(bytes)
      }),
    ),
    runs(25),
  )
})

test('a stray file of any name does not hide the records beside it', async () => {
  const name = fc.string({ unit: fc.constantFrom('%', '%e4', 'b', 'B', ' copy', '.', '中'.repeat(8)), maxLength: 9 })
  await fc.assert(
    fc.asyncProperty(name, (stray) =>
      withStore(async ({ records, folder, problems }) => {
        for (const each of ['a', stray]) writeFileSync(join(folder, `${each}.json`), WHOLE)
        expect([(await records.all()).get('a'), problems]).toEqual(['记录', []])
      }),
    ),
    runs(25),
  )
})
