import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { git as plainGit, makeRepo, scratchFolder } from '../../../dev/driver/folders.ts'
import { git, gitRecords, runGit } from './git.ts'

const cwd = makeRepo(scratchFolder('git'), { '-a b 中\n.txt': 'x' })
afterAll(() => rmSync(cwd, { recursive: true }))

test('runs neither hooks nor an fsmonitor', async () => {
  const hook = join(cwd, '.git/hooks/post-checkout')
  writeFileSync(hook, '#!/bin/sh\ntouch ran\n', { mode: 0o755 })
  plainGit(cwd, 'config', 'core.fsmonitor', hook)
  await git(['switch', '-c', 'other'], { cwd })
  await git(['status'], { cwd })
  expect(existsSync(join(cwd, 'ran'))).toBe(false)
})

test('gives names as they are', async () => {
  expect(await gitRecords(['ls-files', '-z'], { cwd })).toEqual(['-a b 中\n.txt'])
})

test('a failure names its cause, and an allowed exit code is an answer', async () => {
  await expect(git(['switch', 'nowhere'], { cwd })).rejects.toThrow(/git switch failed: .*nowhere/)
  await expect(git(['status'], { cwd, env: { PATH: '/nowhere' } })).rejects.toMatchObject({ code: 'git-missing' })
  await expect(git(['log'], { cwd, maxBytes: 10 })).rejects.toMatchObject({ code: 'git-output' })
  expect((await runGit(['config', 'no.such'], { cwd, allow: [1] })).code).toBe(1)
})

test('a timeout or a cancellation ends git and its helpers', async () => {
  const hang = ['-c', 'alias.hang=!sleep 600', 'hang']
  await expect(git(hang, { cwd, timeoutMs: 100 })).rejects.toMatchObject({ code: 'git-timeout' })
  await expect(git(hang, { cwd, signal: AbortSignal.timeout(100) })).rejects.toMatchObject({ name: 'TimeoutError' })
})
