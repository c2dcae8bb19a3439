/** Worktree: each new chat works in a git worktree, and on a branch, of its own. */
import { defineFeature } from '../../platform/host/feature.ts'
import { keepRunner } from '../../platform/host/program-runner.ts'
import { createRegistry } from '../../platform/registry.ts'
import { api } from '../protocol.ts'
import { handlers } from './calls.ts'
import { joinChats, type Host } from './chats.ts'
import type { Context } from './context.ts'
import { grantsFor, hintFor, promptFor, refusalFor } from './isolation.ts'
import { createLifecycle } from './lifecycle.ts'
import { discard, isStale } from './repair.ts'
import { PREFIX, routes } from './routes.ts'
import { settings as spec } from '../settings.ts'
import { isUnclaimed, loadTrees, type Tree } from './trees.ts'
import { createViews } from './views.ts'
import { createWorktrees, placed, type ReadyListener, type Worktrees } from './worktrees.ts'

export type { Placed, Worktrees } from './worktrees.ts'

export const worktree = defineFeature({
  id: 'worktree',
  settings: spec,
  ports: ['placement', 'turnGate', 'writeGuard', 'grants'],
  async start({
    scope,
    ports,
    home,
    store,
    settings,
    transport,
    desks,
    prompt,
    report,
    ...platform
  }): Promise<Worktrees> {
    const { placement, turnGate, writeGuard, grants } = ports
    keepRunner(scope)
    const shown = new Map<string, Tree | undefined>()
    const closing = new AbortController()
    const jobs = new Set<Promise<unknown>>()
    let onChange = (_tree: Tree): void => {}
    const trees = await loadTrees(store, closing.signal, (tree) => onChange(tree))
    const context: Context = {
      trees,
      store,
      home,
      closing: closing.signal,
      settings: () => (placement.insideProjectOnly ? { ...settings.get(), location: 'project' } : settings.get()),
      async busyIn(folder) {
        // A worktree inside the project is below its folder, but no part of its checkout.
        const isElsewhere = (chat: string): boolean => !trees.at(folder) && Boolean(trees.at(desks.peek(chat)?.folder))
        return desks.busy(folder).filter(({ chat }) => !isElsewhere(chat))
      },
      saveChat: async (chat) => (chat ? platform.chats.save(chat).catch(report) : undefined),
      background(work) {
        const job = work.catch((error: unknown) => settings.get().debug && report(error))
        jobs.add(job)
        void job.finally(() => jobs.delete(job))
      },
    }

    const isShown = (tree: Tree): boolean => [...shown.values()].includes(tree)
    const listeners = createRegistry<ReadyListener>()
    function announce(tree: Tree, how: Parameters<ReadyListener>[1]): void {
      for (const listener of listeners.get()) (async () => listener(placed(tree), how))().catch(report)
      refreshIfShown(tree)
    }
    function refreshIfShown(tree?: Tree): void {
      if (tree && isShown(tree)) views.refresh(tree)
    }

    const chatChanged = (chat: string): void => served.changed('chat', chat)
    const working = (tree: Tree): void => (isShown(tree) ? views.refreshSoon(tree) : undefined)
    const host: Host = { chats: platform.chats, desks, placement, turnGate, chatChanged, working }
    const lifecycle = createLifecycle(context, announce)
    const chats = await joinChats(context, lifecycle, host)
    const views = createViews(context, lifecycle, chats)
    const worktrees = createWorktrees(context, lifecycle, host, { listeners, announce })
    const parts = { context, host, lifecycle, chats, views, worktrees, settings }
    const served = transport.serve(api, handlers(parts, shown))
    transport.routes((router) => routes(router, parts), PREFIX)
    onChange = (tree) => {
      served.changed('list')
      for (const [chat, its] of shown) if (its === tree) chatChanged(chat)
    }

    prompt.section(({ folder }) => promptFor(trees, folder))
    grants.grant((folder) => grantsFor(trees, folder))
    writeGuard.refuse(({ folder, path }) => refusalFor(trees, folder, path))
    writeGuard.explain(({ folder, text }) => hintFor(trees, folder, text))
    desks.locateProjects(scope, trees.projectOf)
    desks.on(scope, 'claimed', (desk) => chats.enter(desk))
    platform.chats.on('turn-end', ({ chat }) => refreshIfShown(trees.at(chat.folder)))

    const retire = async (tree: Tree): Promise<void> => {
      const { sessionId } = tree.record
      await lifecycle.giveUp(tree)
      await discard(context, tree, sessionId ? () => placement.retire(sessionId) : undefined)
    }
    settings.watch(({ newChats }) => {
      served.changed('chat')
      if (!newChats) for (const tree of trees.all().filter(isUnclaimed)) context.background(lifecycle.giveUp(tree))
    })
    context.background(lifecycle.repaired.then(() => Promise.all(trees.all().filter(isStale).map(retire))))
    scope.defer(async () => {
      // A chat that waits for its worktree gets it: after this, nothing would keep it from running in an empty folder.
      if (!settings.get().enabled) await lifecycle.ensured()
      closing.abort()
      while (jobs.size > 0) await Promise.all(jobs)
      // With nobody left to fill its folder, a blank chat must not be used. When DSH merely stops, it can wait.
      if (!settings.get().enabled) await Promise.all(trees.all().filter(isUnclaimed).map(retire))
    })

    await placement.group(trees.projectOf)
    return worktrees
  },
})
