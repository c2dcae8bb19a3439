/** Putting a desk away: its processes stop, its state is saved, and its worktrees leave the disk until it is reopened. */
import * as z from 'zod'
import type { Scope } from '../../../dsh/ports/scope.ts'
import { Failure } from '../../../platform/failure.ts'
import { isListed } from '../../../platform/host/desks.ts'
import { defineFeature } from '../../../platform/host/feature.ts'
import { createRegistry } from '../../../platform/registry.ts'
import { terminal } from '../../../terminal/host/index.ts'
import { worktree } from '../../../worktree/host/index.ts'
import { named } from '../../../worktree/host/removal.ts'
import { lastingNotes } from '../../../platform/host/lasting-notes.ts'
import { api, type Plan, type Target } from '../protocol.ts'
import { survey, type Survey } from './survey.ts'

/** Something that runs commands for a chat. Whatever ends when a desk is released needs no `stop`. */
interface Runner {
  commands(chat: string): string[] | Promise<string[]>
  stop?(chat: string): Promise<void>
}

const WORKING = {
  en: 'This chat or one of its side chats is working. Stop it first.',
  zh: '此对话或其侧边对话正在运行，请先停止。',
}

function noteOn({ commands, dropped }: Plan): string | undefined {
  const losses = [
    commands.length > 0 && `These commands were stopped: ${named(commands.map((line) => line.slice(0, 200)))}.`,
    dropped.length > 0 && `These ignored files were deleted: ${named(dropped)}.`,
  ].filter(Boolean)
  return losses.length > 0 ? ["The user put this chat's desk away for a while.", ...losses].join(' ') : undefined
}

const desk = defineFeature({
  id: 'put-away',
  uses: { worktree },
  ports: ['delivery'],
  async start({ scope, uses, ports, store, transport, chats, desks, report }) {
    const tell = await lastingNotes(store, ports.delivery, 'put-away')
    const stored = store.collection({ name: 'put-away', version: 1, schema: z.object({ at: z.number() }) })
    const away = new Set((await stored.all()).keys())
    const runners = createRegistry<Runner>()
    async function look(target: Target): Promise<Survey> {
      const found = survey(target, await desks.list(), uses.worktree, (chat) => away.has(chat))
      const own = new Set(found.chats.map(({ chat }) => chat))
      const freed: Survey['freed'] = []
      // Another chat's terminal may have changed into the worktree, and a forced removal would end all of that chat's.
      for (const tree of found.freed) {
        const guests = desks.busy(tree.path).flatMap(({ chat }) => (own.has(chat) ? [] : chat))
        if (guests.length > 0) found.kept.push({ branch: tree.branch, chats: [...new Set(guests)] })
        else freed.push(tree)
      }
      return { ...found, freed }
    }

    async function planOf({ chats: members, freed, kept }: Survey, branch: string): Promise<Plan> {
      const ids = new Set(members.map(({ chat }) => chat))
      const folders = new Set(members.flatMap(({ folder }) => folder ?? []))
      const [removals, commands] = await Promise.all([
        Promise.all(freed.map((tree) => uses.worktree.planRemoval(tree.branch))),
        Promise.all([...ids].flatMap((chat) => runners.get().map(async (runner) => runner.commands(chat)))),
      ])
      const users = [...folders].flatMap((folder) => desks.busy(folder))
      const count = (kind: string): number => users.filter(({ chat, by }) => by === kind && ids.has(chat)).length
      const paths = (...kinds: ('dirty' | 'included' | 'dropped')[]): string[] =>
        removals.flatMap((removal) =>
          kinds
            .flatMap((kind) => removal[kind])
            .map((path) => (removal.branch === branch ? path : `${removal.branch}/${path}`)),
        )
      return {
        working: [...ids].some((chat) => chats.isRunning(chat)),
        commands: commands.flat(),
        terminals: count('terminal'),
        kernels: count('repl'),
        saved: paths('dirty', 'included'),
        dropped: paths('dropped'),
        kept,
      }
    }

    async function putAway(target: Target): Promise<Plan> {
      const found = await look(target)
      const plan = await planOf(found, target.branch)
      if (plan.working) throw new Failure(409, 'working', WORKING)
      const { owner } = found
      for (const { chat } of found.chats) {
        await desks.release(chat)
        for (const runner of runners.get()) await runner.stop?.(chat)
      }
      if (owner) {
        away.add(owner)
        await stored.put(owner, { at: Date.now() })
      }
      // Not reopened by being on screen, as the chat is now and will be after a reload: only by going to it.
      for (const { branch } of found.freed) await uses.worktree.remove(branch, { force: true, reopen: false })
      const text = noteOn(plan)
      if (owner && text) await tell(owner, text).catch(report)
      return plan
    }

    async function bringBack(chat: string): Promise<void> {
      if (away.delete(chat)) await stored.delete(chat)
    }
    desks.on(scope, 'claimed', async ({ chat }) => {
      if (away.size === 0) return
      for (const each of await desks.chain(chat)) await bringBack(each.chat)
    })
    // Restored from its menu, and not for one of its chats: any of them may be in use again.
    uses.worktree.onReady(scope, async ({ branch }, how) => {
      if (how !== 'restored' || away.size === 0) return
      const there = (await desks.list()).filter(
        (each) => isListed(each) && each.folder && uses.worktree.at(each.folder)?.branch === branch,
      )
      if (there.every(({ chat }) => away.has(chat))) for (const { chat } of there) await bringBack(chat)
    })
    transport.serve(api, {
      putAway,
      plan: async (target) => planOf(await look(target), target.branch),
      async reopen({ chat }) {
        if (away.has(chat)) await desks.claim(chat)
      },
    })
    return { addRunner: (owner: Scope, runner: Runner) => runners.add(owner, runner) }
  },
})

const terminals = defineFeature({
  id: 'put-away-terminal',
  uses: { desk, terminal },
  start({ scope, uses }) {
    uses.desk.addRunner(scope, {
      commands: async (chat) => (await uses.terminal.jobs(chat)).map(({ command }) => command),
    })
  },
})

const backgroundJobs = defineFeature({
  id: 'put-away-jobs',
  uses: { desk },
  ports: ['jobs'],
  start({ scope, uses, ports: { jobs } }) {
    uses.desk.addRunner(scope, { commands: (chat) => jobs.running(chat), stop: (chat) => jobs.stop(chat) })
  },
})

export const putAway = [desk, terminals, backgroundJobs]
