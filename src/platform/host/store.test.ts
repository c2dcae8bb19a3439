import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import * as z from 'zod'
import { createStore } from './store.ts'

function setUp() {
  const home = mkdtempSync(join(tmpdir(), 'store-'))
  onTestFinished(() => rmSync(home, { recursive: true }))
  const problems: string[] = []
  const store = createStore(join(home, 'devdesk'), ({ text }) => problems.push(text.en))
  const records = store.collection({ name: 'notes', version: 2, schema: z.string() })
  return { store, records, problems, folder: join(store.root, 'notes'), file: join(store.root, 'notes/a.json') }
}

test('records are for their owner alone, and the last write wins', async () => {
  const { store, records, file } = setUp()
  await Promise.all(['1', '2', '3'].map((value) => records.put('a', value)))
  await records.put('../B 中', 'x')
  expect(await records.all()).toEqual(
    new Map([
      ['../B 中', 'x'],
      ['a', '3'],
    ]),
  )
  expect([statSync(store.root).mode & 0o777, statSync(file).mode & 0o777]).toEqual([0o700, 0o600])
  await records.delete('a')
  expect(await records.get('a')).toBeUndefined()
})

test('a newer record is reported, and neither overwritten nor deleted', async () => {
  const { records, problems, file } = setUp()
  await records.put('a', 'x')
  writeFileSync(file, '{"version":3,"data":["future"]}')
  expect(await records.get('a')).toBeUndefined()
  await expect(records.put('a', 'y')).rejects.toThrow('from a newer dsh-devdesk')
  await expect(records.delete('a')).rejects.toThrow('from a newer dsh-devdesk')
  expect([readFileSync(file, 'utf8'), problems[0]]).toEqual([
    '{"version":3,"data":["future"]}',
    expect.stringContaining(file),
  ])
})

test('an unreadable record is reported, and kept beside its replacement', async () => {
  const { records, problems, file, folder } = setUp()
  await records.put('a', 'x')
  writeFileSync(file, '{"version":2,"da')
  expect(await records.all()).toEqual(new Map())
  expect(problems[0]).toContain('unreadable')
  await records.put('a', 'y')
  expect(readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual([
    '{"version":2,"data":"y"}',
    '{"version":2,"da',
  ])
})

test('a record is read also after an editor added a byte-order mark', async () => {
  const { records, file } = setUp()
  await records.put('a', 'x')
  writeFileSync(file, '\ufeff{"version":2,\r\n"data":"7"}\r\n')
  expect(await records.get('a')).toBe('7')
})
