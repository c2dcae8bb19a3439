import * as fs from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { git, writeFiles } from '../../../dev/driver/folders.ts'
import { setUp } from '../../../tests/support/tracker.ts'
import { Tree } from './tree.ts'

describe('a revert', () => {
  test('restores any sequence of changes exactly, and undoing it restores their result', async () => {
    const { sh, tracker, turn, revert } = await setUp({ a: '1', 'd/b': '2' })
    const disk = () =>
      sh(
        `find . ! -type d ! -name .git -printf '%p %y %m %l ' -exec cat {} \\; -printf '\\n' 2>/dev/null | sort`,
      ).toString()
    const name = fc.constantFrom('a', 'd/b', 'c', 'e/f')
    const step = fc.tuple(fc.constantFrom('write', 'echo', 'rm', 'mv', 'chmod'), name, name, fc.nat(3))
    let id = 0
    const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 8 }), async (steps) => {
      const before = disk()
      await turn(async ({ shell, write }) => {
        for (const [kind, to, from, n] of steps) {
          const commands = {
            echo: `echo ${n} >> ${to}`,
            rm: `rm ${to}`,
            mv: `mv ${from} ${to}`,
            chmod: `chmod +x ${to}`,
          }
          await (kind === 'write' ? write(to, `${n}`) : shell(`mkdir -p d e; ${commands[kind]} || true`))
        }
      })
      const after = disk()
      const last = (await tracker.list('a')).turns.length
      const { done } = await revert({ turn: id + 1 })
      id = last
      expect(disk()).toBe(before)
      if (done.length > 0) await revert({ undo: (await tracker.list('a')).lastRevert!.id })
      expect(disk()).toBe(after)
    })
    await fc.assert(property, { seed: 11, numRuns: 15, endOnFailure: true })
  })

  test('whose files were brought back by hand makes way for undoing the one before', async () => {
    const { sh, tracker, turn, revert, read } = await setUp()
    await turn('echo a > a; echo b > b')
    for (const name of ['a', 'b']) await revert({ name })
    sh('echo b > b')
    const undo = async () => revert({ undo: (await tracker.list('a')).lastRevert!.id })
    expect([(await undo()).done, (await undo()).done, read('a')]).toEqual([[], ['a'], 'a\n'])
  })

  test('flags an edit that the user makes between a turn’s end and its last scan', async () => {
    const { sh, tracker, agent, plan } = await setUp()
    await tracker.turnStarted('a', 1, 10)
    await agent('a').write('a.txt', 'agent')
    const scan = vi.spyOn(Tree.prototype, 'differing').mockImplementationOnce(function (this: Tree) {
      scan.mockRestore()
      sh('sleep 0.05; echo mine > a.txt')
      return this.differing()
    })
    await tracker.turnEnded('a')
    expect(await plan()).toMatchObject([{ name: 'a.txt', seen: false, changedSince: true }])
  })

  test('gives back CRLF that git had converted, and refuses to write a filter’s stand-in', async () => {
    const { turn, revert, read } = await setUp({}, (repo) => {
      git(repo, 'config', 'filter.big.clean', 'echo pointer')
      git(repo, 'config', 'filter.mask.clean', 'tr 0-9 X')
      writeFiles(repo, {
        '.gitattributes': '*.bat text eol=crlf\n*.psd filter=big',
        'a.bat': '\uFEFFa\r\nb\r\n',
        'a.psd': 'the real picture',
        '.git/info/attributes': '*.ini filter=mask',
        'a.ini': 'pin=1234',
        '.git/own attributes': '*.cfg filter=mask',
        'a.cfg': 'pin=1234',
      })
      git(repo, 'config', 'core.attributesFile', join(repo, '.git/own attributes'))
      for (const name of ['a.bat', 'a.psd', 'a.ini', 'a.cfg']) fs.utimesSync(join(repo, name), 1, 1)
      git(repo, 'add', '-A')
      return repo
    })
    await turn('echo x > a.bat; echo z > a.cfg; echo z > a.ini; echo y > a.psd')
    expect(await revert()).toMatchObject({
      done: ['a.bat'],
      failed: [{ name: 'a.cfg' }, { name: 'a.ini' }, { name: 'a.psd' }],
    })
    expect([read('a.bat'), read('a.psd')]).toEqual(['\uFEFFa\r\nb\r\n', 'y\n'])
  })

  test('flags a later or an in-between edit by the user, and leaves a file that changed after the question', async () => {
    const { sh, tracker, turn, plan, revert, read } = await setUp()
    const writeAll =
      (content) =>
      async ({ write }) => {
        for (const name of ['later', 'between', 'own']) await write(name, content)
      }
    await turn(writeAll('1'))
    sh('echo mine >> between')
    await turn(writeAll('2'))
    sh('echo mine >> later')
    const flagged = async (target?) => (await plan(target)).filter((item) => item.changedSince).map(({ name }) => name)
    expect([await flagged(), await flagged({ turn: 2 })]).toEqual([['later', 'between'], ['later']])
    expect(await flagged({ turn: 1 })).toEqual(['later', 'between', 'own'])
    await revert({ turn: 2, name: 'own' })
    expect([read('own'), await flagged({ name: 'own' })]).toEqual(['1', []])

    const files = await plan({ name: 'own' })
    sh('echo mine > own')
    expect((await tracker.revert({ chat: 'a', files })).failed).toMatchObject([{ name: 'own' }])
    expect(read('own')).toBe('mine\n')
  })

  test('never writes through a link, and restores links, private modes and a file that became a folder', async () => {
    const { scratch, folder, sh, turn, revert, read } = await setUp({ 'd/a': 'a', b: 'b', c: 'c', secret: 's' })
    writeFiles(scratch, { 'outside/a': 'safe', 'outside/b': 'safe' })
    sh('ln -s keep.txt link; chmod 600 secret')
    await turn('echo x >> d/a; echo x >> secret; rm b c link; ln -s ../outside/b b; mkdir c; touch c/inner')
    sh('rm -r d; ln -s ../outside d')
    expect((await revert()).failed.map(({ name }) => name)).toEqual(['d/a'])
    expect(['../outside/a', '../outside/b', 'b', 'c', 'secret'].map(read)).toEqual(['safe', 'safe', 'b', 'c', 's'])
    expect([fs.readlinkSync(join(folder, 'link')), fs.statSync(join(folder, 'secret')).mode & 0o777]).toEqual([
      'keep.txt',
      0o600,
    ])
  })

  test('refuses a file too large to keep, or whose copy has been cleared for space', async () => {
    const { limit, turn, plan } = await setUp()
    limit.bytes = 0
    await turn('truncate -s 40M big; echo x >> keep.txt')
    const causes = Object.fromEntries((await plan()).map(({ name, blocked }) => [name, blocked?.en]))
    expect(causes).toEqual({
      big: expect.stringContaining('too large'),
      'keep.txt': expect.stringContaining('No copy'),
    })
  })
})
