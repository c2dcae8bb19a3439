import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { git, writeFiles } from '../../../dev/driver/folders.ts'
import { until } from '../../../dev/driver/until.ts'
import { commit, setUpWorktrees } from '../../../tests/support/worktrees.ts'
import { handlers } from './calls.ts'
import { createViews } from './views.ts'
import { createWorktrees } from './worktrees.ts'

test('twenty worktrees in mixed states are listed with status and size, and only the safe ones are tidied', async () => {
  const { context, lifecycle, repo, claimed } = await setUpWorktrees()
  const inUse = new Set<string>()
  context.busyIn = async (folder) => (inUse.has(folder) ? [{ by: 'terminal' }] : [])
  const states = {
    untouched: () => {},
    merged: ({ path, branch }) => (commit(path, { [branch]: '' }), git(repo, 'merge', '-q', '--no-edit', branch)),
    ahead: ({ path, branch }) => commit(path, { [branch]: '' }),
    dirty: ({ path }) => writeFiles(path, { 'loose.txt': 'loose' }),
    busy: ({ path }) => inUse.add(path),
  }
  const made = []
  for (const [state, arrange] of Object.entries(states))
    for (const { record } of await Promise.all([1, 2, 3, 4].map(() => claimed()))) {
      arrange(record)
      made.push({ ...record, state })
    }
  const views = createViews(context, lifecycle, {})
  const calls = handlers(
    { context, lifecycle, views, worktrees: createWorktrees(context, lifecycle, {}, {}) },
    new Map(),
  )
  const { signal } = new AbortController()

  views.survey({ signal })
  await until('every status and size', () => views.list().every((row) => row.changes && row.bytes))
  for (const { state, branch } of made)
    expect(views.list().find((row) => row.branch === branch)).toMatchObject({
      busy: state === 'busy',
      changes: { uncommitted: Number(state === 'dirty'), merged: state !== 'ahead' },
    })

  const safe = made.filter(({ state }) => state === 'untouched' || state === 'merged')
  const names = (list) => list.map(({ branch }) => branch).sort()
  expect(names(await calls.planTidy({}, signal))).toEqual(names(safe))
  writeFiles(safe.pop().path, { 'since-the-preview.txt': '' })
  expect(await calls.tidy({ branches: names(made) }, signal)).toEqual(names(safe))
  expect(names(made.filter(({ path }) => !existsSync(path)))).toEqual(names(safe))
  expect(git(repo, 'branch', '--list', 'dsh-*').split('\n')).toHaveLength(20)
}, 120_000)
