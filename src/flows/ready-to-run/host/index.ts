/** A project's set-up command runs in each new worktree, once the user has confirmed it. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Failure } from '../../../platform/failure.ts'
import { defineFeature } from '../../../platform/host/feature.ts'
import { terminal } from '../../../terminal/host/index.ts'
import { worktree, type Placed } from '../../../worktree/host/index.ts'
import { noWorktree } from '../../../worktree/host/worktrees.ts'
import { lastingNotes } from '../../../platform/host/lasting-notes.ts'
import { api } from '../protocol.ts'
import { loadProjects } from './projects.ts'
import { createRunner } from './runner.ts'
import { loadRuns } from './runs.ts'

const UNCONFIRMED = { en: 'Confirm a set-up command first.', zh: '请先确认初始化命令。' }

export const readyToRun = defineFeature({
  id: 'ready-to-run',
  uses: { worktree, terminal },
  ports: ['sandbox', 'delivery'],
  async start({ scope, store, chats, desks, transport, uses, ports: { sandbox, delivery }, report }) {
    const at = (folder?: string): Placed | undefined => (folder === undefined ? undefined : uses.worktree.at(folder))
    const named = (folder?: string): Placed => {
      const found = at(folder)
      if (!found) throw noWorktree(folder ?? '')
      return found
    }
    const hasFiles = ({ path }: Placed): boolean =>
      existsSync(join(path, '.git')) && uses.worktree.list().some((listed) => listed.path === path)
    // Loading the runs can change them, before any page follows.
    let changed = (_path: string): void => {}
    const tell = await lastingNotes(store, delivery, 'set-up')
    const [projects, runs] = await Promise.all([
      loadProjects(store, hasFiles),
      loadRuns({ store, tell, changed: (path) => changed(path), report, exists: (path) => at(path)?.path === path }),
    ])
    const runner = createRunner({ scope, store, chats, desks, sandbox, terminals: uses.terminal, runs, report })

    /** The command needs a chat that works in the worktree, for its sandbox. A copy gets its chat later. */
    function startIfDue(tree: Placed, chat: string): void {
      if (runs.get(tree)?.state !== 'due') return
      const { confirmed, suggestion, asks } = projects.standingOf(tree)
      const lockfileGone = confirmed?.command === confirmed?.suggestion && suggestion === ''
      if (confirmed?.command && !asks && !lockfileGone) runner.start(tree, chat, confirmed)
      else runs.set(tree, { state: 'needed' })
    }

    uses.worktree.onReady(scope, (tree, how) => {
      const { sessionId } = tree
      const { state, command, chat } = runs.get(tree) ?? {}
      if (state === 'running') return
      // Bringing a worktree back runs nothing by itself.
      runs.set(tree, how === 'restored' ? { state: 'needed', command, chat } : { state: 'due' })
      if (sessionId && at(chats.live(sessionId)?.folder)?.path === tree.path) startIfDue(tree, sessionId)
    })
    chats.on('status', ({ chat, running }) => {
      const tree = at(chat.folder)
      if (tree && running) startIfDue(tree, chat.id)
    })
    // The agent may have added or replaced a lockfile.
    chats.on('turn-end', ({ chat }) => {
      const tree = at(chat.folder)
      if (tree) changed(tree.path)
    })

    const served = transport.serve(api, {
      view: {
        read(path) {
          const tree = at(path)
          if (!tree) return null
          const { confirmed, suggestion, asks } = projects.standingOf(tree)
          return { command: confirmed?.command, suggestion, asks, run: runs.get(tree) }
        },
      },
      caches: ({ worktree: path, command }) =>
        runner.cachesFor({ command, suggestion: projects.standingOf(named(path)).suggestion }),
      async confirm({ worktree: path, ...choice }) {
        await projects.confirm(named(path), choice)
        served.changed('view')
      },
      async run({ chat }) {
        await desks.claim(chat)
        const tree = named((await chats.load(chat)).folder)
        const { confirmed, asks } = projects.standingOf(tree)
        if (!confirmed?.command || asks) throw new Failure(409, 'unconfirmed', UNCONFIRMED)
        runner.start(tree, chat, confirmed)
      },
      stop: ({ worktree: path }) => runner.stop(named(path).path),
    })
    changed = (path) => served.changed('view', path)
  },
})
