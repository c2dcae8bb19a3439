/** How an attempt ends, putting a desk away, set-up, and the worktrees' HTTP API. */
import { basename } from 'node:path'
import { writeFiles } from '../dev/driver/folders.ts'
import { until } from '../dev/driver/until.ts'
import type { SetUpView } from '../src/flows/ready-to-run/protocol.ts'
import type { Diff, Outcome, Worktree } from '../src/worktree/protocol.ts'
import { atTwoSizes, feed, modules, packedRepo, pathOf, ROUNDS, settle, sh } from './routes-rig.ts'

export default atTwoSizes('1,000 files, 50 of them changed', async ({ host, scale, time }) => {
  const changed = 50 * scale
  const repo = await packedRepo(host, 1000 * scale)
  const main = await host.newChat(repo)
  await main.turn('Start.')
  const home = await main.folder()
  const branch = basename(home)
  async function http(method: string, path: string, body?: object): Promise<Worktree> {
    const request = { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
    const response = await fetch(`${host.url}/worktree-launcher/api/${path}`, request)
    if (!response.ok) throw new Error(await response.text())
    return (await response.json()) as Worktree
  }

  for (const round of ROUNDS) {
    const [id] = /btw-\w+/.exec(await host.api.command(main.id, '/try another way'))!
    const attempt = host.chat(id)
    await until('the attempt', () => attempt.requests().length > 0).then(() => attempt.idle())
    const own = await attempt.folder()
    await settle()
    writeFiles(own, modules(changed, ` # ${round}`))
    const ask = <Value>(name: string, input = {}) => host.call<Value>('try', name, { id, ...input })
    const { from, to } = await time('try: compare', () => ask<Diff>('compare'), sh(own, 'git diff --numstat'))
    await time('try: patch', () => ask('patch', { from, to, path: pathOf(7) }))
    await time('try: adopt, preview', () => ask('adopt', { preview: true }))
    const { files } = await time('try: adopt', () => ask<Outcome>('adopt', { preview: false }))
    if (files.length !== changed) throw new Error(`${files.length} files were adopted.`)
    await time('try: planDiscard', () => ask('planDiscard'), sh(own, 'git status --porcelain --ignored'))
    await time('try: discard', () => ask('discard'))

    await time('put-away: plan', () => host.call('put-away', 'plan', { branch }))
    await time('put-away: putAway', () => host.call('put-away', 'putAway', { branch }))
    await time('put-away: reopen', () =>
      host.call('put-away', 'reopen', { chat: main.id }).then(() => host.call('worktree', 'restore', { branch })),
    )

    const made = await time('HTTP: create', () => http('POST', 'worktrees', { root: repo }))
    await time('HTTP: by-session', () => http('GET', `by-session/${main.id}`))
    await time('HTTP: delete', () => http('DELETE', `worktrees/${made.branch}`))
  }

  for (const round of ROUNDS) {
    const command = `echo ${round}`
    const ask = (name: string, input = {}) => host.call('ready-to-run', name, { worktree: home, command, ...input })
    const done = ({ run }: SetUpView) => run?.command === command && run.state === 'done'
    await time('set-up: caches of npm', () => ask('caches', { command: 'npm ci' }))
    await time('set-up: confirm', () => ask('confirm', { name: 'Set-up' }))
    await time('set-up: run', () =>
      ask('run', { chat: main.id }).then(() => feed(host, 'ready-to-run/view', home, done)),
    )
    await time('ports: range', () => feed(host, 'worktree-ports/range', home))
  }
})
