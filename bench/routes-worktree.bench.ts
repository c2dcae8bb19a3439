/** The worktree's calls, each beside the plain git commands that do the same in a twin of the project. */
import { basename, join } from 'node:path'
import { writeFiles } from '../dev/driver/folders.ts'
import type { ChatView, Diff, Outcome } from '../src/worktree/protocol.ts'
import { atTwoSizes, feed, modules, packedRepo, pathOf, ROUNDS, settle, sh } from './routes-rig.ts'

export default atTwoSizes('1,000 files, 50 of them changed', async ({ host, scale, time }) => {
  const changed = 50 * scale
  const repo = await packedRepo(host, 1000 * scale)
  const twin = join(repo, '../twin')
  await sh(repo, `git clone -q . '${twin}'`)()
  const inBoth = (script: string) => Promise.all([repo, twin].map((each) => sh(each, script)()))
  await inBoth('git clone -q --bare . "$PWD.git"; git config remote.origin.url "$PWD.git"')

  for (const round of ROUNDS) {
    const chat = await host.newChat(repo)
    await chat.turn('Start.')
    const [own, plain] = [await chat.folder(), `${twin}-${round}`]
    const branch = basename(own)
    const ask = <Value>(name: string, input = {}) => host.call<Value>('worktree', name, { branch, ...input })
    const bring = (how: string, preview: boolean) => async () => {
      const { files, conflicts, inTheWay } = await ask<Outcome>('bringHome', { how, preview, message: 'Edit' })
      if (files.length !== changed || conflicts.length + inTheWay.length > 0) throw new Error(`${how} went wrong.`)
    }
    await sh(twin, `git worktree add -q '${plain}'`)()
    await settle()
    await sh(plain, 'git status')()
    for (const each of [own, plain]) writeFiles(each, modules(changed, ` # ${round}`))

    const counted = ({ worktree }: ChatView) => worktree?.changes?.uncommitted === changed
    const status = () =>
      ask('attend', { chat: chat.id, why: 'opened' }).then(() => feed(host, 'worktree/chat', chat.id, counted))
    await time('status', status, sh(plain, 'git status --porcelain'))
    const diff = await time('diff', () => ask<Diff>('diff'), sh(plain, 'git status --porcelain; git diff --numstat'))
    const one = { from: diff.from, to: diff.to, path: pathOf(7) }
    await time('patch', () => ask('patch', one), sh(plain, `git diff -- '${one.path}'`))
    await time('apply, preview', bring('apply', true), sh(plain, `git diff | git -C '${twin}' apply --check`))
    await time('apply', bring('apply', false), sh(plain, `git diff | git -C '${twin}' apply`))
    await inBoth('git checkout .')
    await time('planRemoval', () => ask('planRemoval'), sh(plain, 'git status --porcelain --ignored'))
    const remove = sh(plain, `git stash -q; git worktree remove '${plain}'`)
    await time('remove', () => ask('remove', { force: true }), remove)
    const restore = sh(twin, `git worktree add -q '${plain}'; git -C '${plain}' stash pop -q`)
    await time('restore', () => ask('restore'), restore)
    await time('commit', () => ask('commit', { message: 'Edit' }), sh(plain, 'git add -A; git commit -qm Edit'))
    await time('push', () => ask('push'), sh(plain, 'git push -q origin HEAD'))
    await time('merge, preview', bring('merge', true), sh(twin, `git merge-tree --write-tree main twin-${round}`))
    if (round === 2)
      await time('squash', bring('squash', false), sh(twin, 'git merge -q --squash twin-2; git commit -qm Edit'))
    else await time('merge', bring('merge', false), sh(twin, `git merge -q --no-edit twin-${round}`))
    await inBoth('git push -q origin main')
    await time(
      'planTidy',
      () => ask('planTidy'),
      sh(plain, 'git branch --merged main; git status --porcelain --ignored'),
    )
    await time('tidy', () => ask('tidy', { branches: [branch] }), sh(twin, `git worktree remove '${plain}'`))
  }
})
