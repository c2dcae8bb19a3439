import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { git as plainGit, makeRepo, scratchFolder } from '../../../dev/driver/folders.ts'
import { childrenOf } from '../../../dev/driver/processes.ts'
import { createScope } from '../scope.ts'
import { git, gitRecords, runGit } from './git.ts'
import { keepRunner } from './program-runner.ts'

const cwd = makeRepo(scratchFolder('git'), { '-a b 中\n.txt': 'x' })
afterAll(() => rmSync(cwd, { recursive: true }))

const hang = ['-c', 'alias.hang=!sleep 600', 'hang']
const runners = () => childrenOf(process.pid).filter(({ command }) => command.includes('program-runner'))
/** The process that started git. */
const starter = async () => Number(await git(['-c', 'alias.starter=!ps -o ppid= -p $PPID', 'starter'], { cwd }))

function runsGit() {
  test('passes bytes both ways', async () => {
    const input = Buffer.from(Array.from({ length: 300_000 }, (_, at) => at % 251))
    const blob = await git(['hash-object', '-w', '--stdin'], { cwd, input })
    expect((await runGit(['cat-file', 'blob', blob], { cwd })).stdout.equals(input)).toBe(true)
  })

  test('runs neither hooks nor an fsmonitor', async () => {
    const hook = join(cwd, '.git/hooks/post-checkout')
    writeFileSync(hook, '#!/bin/sh\ntouch ran\n', { mode: 0o755 })
    plainGit(cwd, 'config', 'core.fsmonitor', hook)
    await git(['switch', '-C', 'other'], { cwd })
    await git(['status'], { cwd })
    expect(existsSync(join(cwd, 'ran'))).toBe(false)
  })

  test('gives names as they are', async () => {
    expect(await gitRecords(['ls-files', '-z'], { cwd })).toEqual(['-a b 中\n.txt'])
  })

  test('a failure names its cause, and an allowed exit code is an answer', async () => {
    await expect(git(['switch', 'nowhere'], { cwd })).rejects.toThrow(/git switch failed: .*nowhere/)
    await expect(git(['status'], { cwd, env: { PATH: '/nowhere' } })).rejects.toMatchObject({ code: 'git-missing' })
    await expect(git(['log', '\0'], { cwd })).rejects.toThrow(/null bytes/)
    await expect(git(['log'], { cwd, maxBytes: 10 })).rejects.toMatchObject({ code: 'git-output' })
    expect((await runGit(['config', 'no.such'], { cwd, allow: [1] })).code).toBe(1)
  })

  test('a timeout or a cancellation ends git and its helpers', async () => {
    await expect(git(hang, { cwd, timeoutMs: 100 })).rejects.toMatchObject({ code: 'git-timeout' })
    await expect(git(hang, { cwd, signal: AbortSignal.timeout(100) })).rejects.toMatchObject({ name: 'TimeoutError' })
  })
}

describe('from this process', () => {
  runsGit()
})

describe.runIf(process.platform === 'linux')('from the runner', () => {
  const scope = createScope(console.error)
  beforeAll(async () => {
    keepRunner(scope, join(import.meta.dirname, 'program-runner-main.ts'))
    await vi.waitUntil(async () => (await starter()) === runners()[0]?.pid, 30_000)
  })
  afterAll(() => scope.close())

  runsGit()

  test('the death of the runner fails its commands, and another takes over', async () => {
    const first = await starter()
    const killing = git(['-c', `alias.kill=!kill -9 ${first}`, 'kill'], { cwd })
    await expect(killing).rejects.toThrow(/process that ran it has ended/)
    await expect.poll(async () => [first, process.pid].includes(await starter())).toBe(false)
  })

  test('released, it finishes its commands and ends', async () => {
    const unfinished = git(['-c', 'alias.slow=!sleep 0.2; echo done', 'slow'], { cwd })
    await scope.close()
    expect(await unfinished).toBe('done')
    await expect.poll(runners).toEqual([])
  })
})
