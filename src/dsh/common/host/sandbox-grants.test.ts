import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, it } from 'vitest'
import { withWritable } from './sandbox-grants.ts'

const root = realpathSync(mkdtempSync(join(tmpdir(), 'grants-')))
const cache = join(root, 'a "cache"')
const link = join(root, 'link')
mkdirSync(cache)
symlinkSync(cache, link)
afterAll(() => rmSync(root, { recursive: true }))

const command = ['--', 'sh', '--', '--rw']
const widened = (...backend) => withWritable([...backend, ...command], 3, [link])

it('grants the real path in the syntax of each backend, whatever the command holds', () => {
  expect(widened('landlock-run', '--rw', '/w')).toEqual(['landlock-run', '--rw', '/w', '--rw', cache, ...command])
  expect(widened('bwrap', '--bind', '/w', '/w')).toEqual([
    'bwrap',
    '--bind',
    '/w',
    '/w',
    '--bind',
    cache,
    cache,
    ...command,
  ])
  expect(widened('sandbox-exec', '-p', '(version 1)')).toEqual([
    'sandbox-exec',
    '-p',
    `(version 1) (allow file-write* (subpath "${root}/a \\"cache\\""))`,
    ...command,
  ])
})

it('grants nothing on a backend that it does not know', () => {
  expect(widened('node', 'runner.js', '--workspace', '/w')).toBeUndefined()
})
