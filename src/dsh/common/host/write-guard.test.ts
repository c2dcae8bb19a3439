import { expect, test } from 'vitest'
import { writtenPaths } from './write-guard.ts'

test('a patch writes every file that it adds, updates, deletes or moves to', () => {
  const lines = [
    '*** Begin Patch',
    '*** Add File: a b.txt',
    '+*** Add File: text',
    '*** Update File: /main/c',
    '*** Move to: d',
    '*** Delete File: 中.md',
    '*** End Patch',
  ]
  expect(writtenPaths({ name: 'apply_patch', arguments: { input: lines.join('\r\n') } })).toEqual([
    'a b.txt',
    '/main/c',
    'd',
    '中.md',
  ])
})

test('reading writes nothing', () => {
  expect(writtenPaths({ name: 'read', arguments: { file_path: 'a' } })).toEqual([])
  expect(writtenPaths({ name: 'str_replace_editor', arguments: { command: 'view', path: 'a' } })).toEqual([])
})
