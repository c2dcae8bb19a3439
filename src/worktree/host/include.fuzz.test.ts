import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { git, makeRepo, writeFiles } from '../../../dev/driver/folders.ts'
import { inScratch } from '../../../tests/support/file-names.ts'
import { runs } from '../../../tests/support/fuzz.ts'
import { mainFolder } from './git/folder.ts'
import { locate } from './git/repo.ts'
import { sortIgnored } from './include.ts'

const NAMES = ['a', 'b', 'ab', 'A', '.a', 'a b', 'a ', '中', '#a', '!a', '[a]', '*', '...', 'a\\b']
const FOLDERS = ['', 'd/', 'd/d/', 'd/a.d/', '中 d/']
const SAVED = [
  (text) => text,
  (text) => text.replaceAll('\n', '\r'),
  (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
]

async function setUp(root, files) {
  makeRepo(root, { 'd/tracked': '' })
  writeFiles(root, { ...files, '.git/info/exclude': '*' })
  const folder = mainFolder(await locate(root))
  return async (rules) => {
    writeFiles(root, { '.worktreeinclude': rules })
    return (await sortIgnored(folder)).included
  }
}

test('.worktreeinclude names the files that git would ignore by the same rules, however it was saved', () =>
  inScratch(async (root) => {
    const paths = FOLDERS.flatMap((folder) => NAMES.map((name) => [folder + name, '']))
    const included = await setUp(root, Object.fromEntries(paths))
    const unit = fc.constantFrom(...'a b d 中 . / / * * ** ? ! # [ ] [a-c] [!a] \\ \\* \\#'.split(' '), ' ', '\\ ')
    const rules = fc.array(fc.string({ unit, maxLength: 5 }), { maxLength: 4 }).map((lines) => `${lines.join('\n')}\n`)
    const property = fc.asyncProperty(rules, fc.constantFrom(...SAVED), async (text, save) => {
      const ours = await included(save(text))
      // Stars after a name are one star, as git's manual says. Git 2.39 takes the first such run for any folders.
      writeFiles(root, { '.git/rules': text.replace(/^(?!!\*)([^*?[\\\n]*[^*?[\\\n/])\*{2,}/gm, '$1*') })
      const theirs = git(root, 'ls-files', '-z', '--others', '--ignored', '-X', join(root, '.git/rules'))
      // To git, `?` and `[…]` match one byte. To us they match one character.
      const comparable = (path) => path && !(path.includes('中') && /[?[]/.test(text))
      expect(ours.filter(comparable)).toEqual(theirs.split('\0').filter(comparable).sort())
    })
    await fc.assert(property, runs(30, 30))
  }))

test('a rule with many stars, and many rules, are matched in good time', () =>
  inScratch(async (root) => {
    const name = 'a'.repeat(200)
    const included = await setUp(root, { [name]: '', [`${'a/'.repeat(40)}a`]: '' })
    const many = Array.from({ length: 5000 }, (_, at) => `folder${at}/*.key`)
    expect(await included([`${'*a'.repeat(12)}*b`, `${'**/a/'.repeat(12)}b`, ...many, name].join('\n'))).toEqual([name])
  }))
