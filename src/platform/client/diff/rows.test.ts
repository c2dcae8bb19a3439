import { execFileSync } from 'node:child_process'
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { readDiff, rowsOf } from './rows.ts'

const sideOf = (rows, side) =>
  rows.flatMap((row) => (row[side] && (row.only ?? side) === side ? row[side].side.lines[row[side].at] : [])).join('')

test('unfolded, each layout shows both texts whole', async () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', 'c\r\n', '\n', 'd'), { maxLength: 40 })
    .map((lines) => lines.join(''))
  const property = fc.property(text, text, fc.boolean(), (before, after, split) => {
    fc.pre(before !== after)
    const diff = readDiff({ before, after })
    const rows = rowsOf(diff, split, new Set(diff.blocks.keys()))
    expect([sideOf(rows, 'old'), sideOf(rows, 'new')]).toEqual([before, after])
  })
  await fc.assert(property, { seed: 3 })
})

test('unchanged stretches fold to three lines of context', () => {
  const before = Array.from({ length: 100 }, (_, at) => `${at}\n`).join('')
  const rows = rowsOf(readDiff({ before, after: before.replace('50\n', 'x\n') }), false, new Set())
  expect(rows.map((row) => (row.kind === 'fold' ? row.count : row.kind[0])).join(' ')).toBe('47 s s s c c s s s 46')
})

test('a real git patch keeps its renames, binary files, odd names and missing newlines', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'diff-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  const git = (...args) => execFileSync('git', args, { cwd, encoding: 'utf8' })
  const write = (name, content) => writeFileSync(join(cwd, name), content)
  git('init', '-q')
  write('old.txt', 'one\ntwo\nthree\n')
  write('中 文.sql', '-- a\nb\n')
  git('add', '-A')
  const tree = git('write-tree').trim()
  renameSync(join(cwd, 'old.txt'), join(cwd, 'new.txt'))
  write('中 文.sql', 'b\nc')
  write('image.bin', Buffer.from([0, 1, 2]))
  git('add', '-A')

  const diff = readDiff({ patch: git('diff', '--cached', '-M', tree) })
  const rows = rowsOf(diff, true, new Set())
  expect(rows.filter(({ kind }) => kind === 'file')).toMatchObject([
    { name: 'image.bin', note: 'binary' },
    { name: 'new.txt', from: 'old.txt' },
    { name: '中 文.sql' },
  ])
  expect([sideOf(rows, 'old'), sideOf(rows, 'new')]).toEqual(['-- a\nb\n', 'b\nc'])
  expect(readDiff({ patch: '' }).blocks).toEqual([])
})
