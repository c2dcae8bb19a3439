/** Reading a repository's index, objects and pointers, whatever they hold. */
import { statSync, utimesSync } from 'node:fs'
import { join, relative } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { git, makeRepo, writeFiles } from '../../../dev/driver/folders.ts'
import { fileName, filesOf, inScratch } from '../../../tests/support/file-names.ts'
import { runs } from '../../../tests/support/fuzz.ts'
import { nestedRepository } from './repository.ts'
import { Shadow } from './shadow.ts'

function open(scratch) {
  const top = join(scratch, 'project')
  const dirs = { git: join(top, '.git'), common: join(top, '.git') }
  return { top, shadow: new Shadow(top, { top, dirs }, join(scratch, 'shadow'), new AbortController().signal) }
}

test('the earlier version of a changed file is its exact bytes', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '\r\n', '\0', '\uFEFF', ' blob 3\n', ' missing\n') })
  const content = fc.oneof(text, fc.uint8Array()).map((each) => Buffer.from(each))
  const property = fc.asyncProperty(filesOf(content), (files) =>
    inScratch(async (scratch) => {
      const { top, shadow } = open(scratch)
      makeRepo(top, files)
      await shadow.reset()
      for (const name of Object.keys(files)) {
        writeFiles(top, { [name]: Buffer.concat([files[name], Buffer.from('more')]) })
        utimesSync(join(top, name), 1, statSync(top).mtime)
      }
      const found = {}
      await shadow.originals((await shadow.differing()).files, async (path, { bytes }) => {
        found[relative(top, path)] = bytes
      })
      expect(found).toEqual({ ...files })
    }),
  )
  await fc.assert(property, runs(5, 30))
})

test('.gitmodules is read as git wrote it, and anything else in its place names no folder', () =>
  inScratch(async (scratch) => {
    const { top, shadow } = open(scratch)
    makeRepo(top)
    await shadow.reset()
    const property = fc.asyncProperty(fileName, fc.uint8Array(), async (name, junk) => {
      const path = `${name.replaceAll('\r', '')}x`
      writeFiles(top, { '.gitmodules': '\uFEFF# path = commented\r\n' })
      git(top, 'config', '-f', '.gitmodules', '--', 'submodule.m.PATH', path)
      expect(await shadow.submodules()).toEqual([join(top, path)])
      writeFiles(top, { '.gitmodules': junk })
      expect(await shadow.submodules()).toEqual([])
    })
    await fc.assert(property, runs(10, 30))
    writeFiles(top, { '.gitmodules': '\n'.repeat(2 ** 20) })
    expect(await shadow.submodules()).toEqual([])
  }))

test("a nested folder's .git file leads nowhere but into the project's own modules", () =>
  inScratch(async (top) => {
    const [own, modules] = [join(top, 'inner/.git'), join(top, '.git/modules')]
    const outer = { top, dirs: { git: join(top, '.git'), common: join(top, '.git') } }
    const unit = fc.constantFrom(
      'gitdir: ',
      '../',
      '.git/',
      'modules/',
      'modules-x',
      modules,
      '/',
      '\r',
      '\n',
      '\0',
      'a',
    )
    const property = fc.asyncProperty(fc.string({ unit }), async (text) => {
      writeFiles(top, { 'inner/.git': `gitdir: ${text}` })
      const found = (await nestedRepository(join(top, 'inner'), outer))?.dirs.git ?? own
      expect(found === own || `${found}/`.startsWith(`${modules}/`)).toBe(true)
    })
    await fc.assert(property, { ...runs(100), examples: [['gitdir: '.repeat(100_000)], ['\r'.repeat(1_000_000)]] })
  }))
