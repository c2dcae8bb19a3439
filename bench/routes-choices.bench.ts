/** The choices about a new chat's worktree, and every way to stop long work, timed until it has stopped. */
import { basename } from 'node:path'
import { writeFiles } from '../dev/driver/folders.ts'
import type { SetUpView } from '../src/flows/ready-to-run/protocol.ts'
import type { ChatView, Outcome } from '../src/worktree/protocol.ts'
import { startCell } from '../tests/support/repl.ts'
import { atTwoSizes, feed, modules, packedRepo, ROUNDS, settle, sh } from './routes-rig.ts'

export default atTwoSizes('1,000 files, 50 of them changed', async ({ host, scale, time }) => {
  const repo = await packedRepo(host, 1000 * scale)
  const ask = <Value>(name: string, input: object) => time(name, () => host.call<Value>('worktree', name, input))

  for (const round of ROUNDS) {
    await ask('prefer', { enabled: true })
    const chat = await host.newChat(repo)
    await ask('chooseBlank', { project: repo, blanks: [chat.id] })
    await chat.turn('Start.')
    const worktree = await chat.folder()
    await settle()

    writeFiles(repo, modules(50 * scale, ` # ${round}`))
    const { files } = await ask<Outcome>('copyIn', { branch: basename(worktree) })
    if (files.length !== 50 * scale) throw new Error(`${files.length} files were copied in.`)
    await sh(repo, 'git checkout .')()

    const starting = feed(host, 'try/starting', chat.id, Boolean)
    const attempt = host.api.command(chat.id, '/try another way').catch(String)
    await starting
    const answer = await time('try: cancel', () => host.call('try', 'cancel', { chat: chat.id }).then(() => attempt))
    if (answer.includes('btw-')) throw new Error('The attempt was not cancelled.')

    const setUp = (state: string) =>
      feed<SetUpView>(host, 'ready-to-run/view', worktree, ({ run }) => run?.state === state)
    await host.call('ready-to-run', 'confirm', { worktree, command: 'sleep 100', name: 'Set-up' })
    await host.call('ready-to-run', 'run', { chat: chat.id }).then(() => setUp('running'))
    await time('set-up: stop', () => host.call('ready-to-run', 'stop', { worktree }).then(() => setUp('stopped')))
    await host.call('ready-to-run', 'confirm', { worktree, command: 'true', name: 'Set-up' })

    await host.configure('worktree', { baseBranch: 'missing' })
    const [retried, moved] = [await host.newChat(repo), await host.newChat(repo)]
    for (const held of [retried, moved]) await held.turn('Start.')
    await ask('useProject', { chat: moved.id })
    await host.configure('worktree', { baseBranch: '' })
    await ask('retry', { chat: retried.id })

    const blank = await host.newChat(repo)
    const shown = (wanted: (view: ChatView) => unknown) => feed(host, 'worktree/chat', blank.id, wanted)
    await shown((view) => view.worktree?.progress)
    const branch = basename(await blank.folder())
    await time('cancel', () =>
      host.call('worktree', 'cancel', { branch }).then(() => shown((view) => !view.worktree?.progress)),
    )
    await ask('carry', { from: blank.id, to: (await host.newChat(host.folder())).id })
  }

  const ptc = await host.newChat(host.folder(), { ptc: true })
  for (const _ of ROUNDS) {
    await startCell(ptc, `globalThis.rows = Array.from({ length: ${10_000 * scale} }, Object); while (true) {}`)
    await time('REPL: interrupt', () => host.call('repl', 'interrupt', { chat: ptc.id }).then(() => ptc.idle()))
  }
})
