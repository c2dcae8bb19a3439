import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createScope } from '../../scope.ts'
import { defineSettings } from '../../settings.ts'
import { createStore } from '../store.ts'
import { loadSettings } from './settings.ts'

const label = { en: '', zh: '' }
const spec = defineSettings({
  title: label,
  about: label,
  fields: {
    size: { type: 'integer', default: 12, min: 8, max: 40, label },
    side: { type: 'choice', default: 'left', options: { left: label, right: label }, label },
  },
})

function setUp() {
  const root = mkdtempSync(join(tmpdir(), 'settings-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const problems: string[] = []
  const load = (config?: unknown, switched = async () => {}) =>
    loadSettings({
      specs: new Map([['notes', spec]]),
      config,
      store: createStore(root, () => {}),
      report: ({ en }) => problems.push(en),
      switched,
      changed() {},
    })
  return { load, problems }
}

test('a change on the page wins over the row config, for that setting only', async () => {
  const { load } = setUp()
  await (await load({ notes: { size: 20 } })).change('notes', { side: 'right' })
  expect((await load({ notes: { size: 30, side: 'left' } })).all()).toEqual({
    notes: { enabled: true, size: 30, side: 'right' },
  })
})

test('bad row config is named and ignored', async () => {
  const { load, problems } = setUp()
  expect((await load({ notes: { size: '20', colour: 1, side: 'right' }, nots: {} })).all().notes).toEqual({
    enabled: true,
    size: 12,
    side: 'right',
  })
  expect(problems).toEqual([
    'There is no feature named nots. It is ignored.',
    'notes.size must be a whole number from 8 to 40. It is ignored.',
    'There is no setting notes.colour. It is ignored.',
  ])
})

test('a change with one bad value changes nothing', async () => {
  const settings = await setUp().load()
  await expect(settings.change('notes', { size: 9, side: 'toString' })).rejects.toThrow(
    'notes.side must be one of left, right.',
  )
  expect(settings.all().notes.size).toBe(12)
})

test('a change that a feature cannot apply is rolled back', async () => {
  const { load } = setUp()
  const settings = await load()
  const seen: unknown[] = []
  settings
    .of(
      'notes',
      createScope(() => {}),
    )
    .watch(({ size }) => {
      seen.push(size)
      if (size === 40) throw new Error('Too big.')
    })
  await expect(settings.change('notes', { size: 40 })).rejects.toThrow('Too big.')
  expect([seen, settings.all().notes.size, (await load()).all().notes.size]).toEqual([[40, 12], 12, 12])
})

test('a failed enable stays disabled', async () => {
  const { load } = setUp()
  await (await load()).change('notes', { enabled: false })
  const settings = await load(undefined, async () => {
    if (settings.all().notes.enabled) throw new Error('No start.')
  })
  await expect(settings.change('notes', { enabled: true })).rejects.toThrow('No start.')
  expect([settings.all().notes.enabled, (await load()).all().notes.enabled]).toEqual([false, false])
})
