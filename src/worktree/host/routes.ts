/** The HTTP API, for scripts. */
import { resolve } from 'node:path'
import * as z from 'zod'
import { Failure } from '../../platform/failure.ts'
import { readBody } from '../../platform/host/transport/body.ts'
import type { Router } from '../../platform/host/transport/server.ts'
import type { Parts } from './calls.ts'
import { chooseBase, readRefs } from './git/base.ts'
import { discard } from './repair.ts'
import { projectAt, reserve } from './reserve.ts'
import { describe, isUnclaimed, workFolder, type Tree } from './trees.ts'
import { inTurn } from './turns.ts'
import { updateBase } from './update-base.ts'
import { noWorktree } from './worktrees.ts'

export const PREFIX = '/worktree-launcher/api'

const pref = z.object({ enabled: z.boolean() })
const text = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/)
const creation = z.object({ root: text.optional(), sessionId: text.optional() })

export function routes(router: Router, { context, host, lifecycle, chats, worktrees, settings }: Parts): void {
  const { trees } = context
  const isListed = (tree?: Tree): tree is Tree => tree?.record.state === 'claimed'
  const listed = (tree: Tree | undefined, name: string): Tree => {
    if (isListed(tree)) return tree
    throw noWorktree(name)
  }

  async function create({ root, sessionId }: z.infer<typeof creation>): Promise<Response> {
    const desk = sessionId === undefined ? undefined : await host.desks.find(sessionId)
    const existing = desk && chats.treeOf(desk)
    if (existing && !isUnclaimed(existing)) {
      await worktrees.restore(existing.record.branch)
      return Response.json({ ...describe(existing), created: false })
    }
    if (sessionId !== undefined && !existing && !(desk && host.placement.movable))
      throw new Failure(409, 'cannot-move', {
        en: desk
          ? 'This DSH cannot move a chat to another folder. Start a new chat.'
          : `There is no chat ${sessionId}.`,
        zh: desk ? '此 DSH 无法将对话移到其他文件夹。请新建对话。' : `找不到对话 ${sessionId}。`,
      })
    const folder = resolve(root ?? desk?.project ?? settings.get().cwd)
    const tree = existing ?? (await reserve(context, await projectAt(context, folder), sessionId ?? null))
    tree.problem = undefined
    await lifecycle.ensure(tree).catch(async (error: unknown) => {
      if (!existing) await lifecycle.giveUp(tree).then(() => discard(context, tree))
      throw error
    })
    if (desk) await host.placement.move(desk.chat, workFolder(tree))
    await lifecycle.finishing(tree)?.()
    // The answer says whether the base was updated, so here that is waited for.
    const base = chooseBase(await readRefs(tree.record.repo), settings.get().baseBranch.trim())
    await updateBase(context, tree, base).catch(() => {})
    await trees.update(tree, {})
    return Response.json({ ...describe(tree), created: true }, { status: 201 })
  }

  router.get('/pref', () => Response.json({ enabled: settings.get().newChats }))
  router.put('/pref', async ({ env }) => {
    const { enabled } = await readBody(env.incoming, pref)
    await settings.set({ newChats: enabled })
    return Response.json({ enabled })
  })
  router.post('/worktrees', async ({ env }) => {
    const input = await readBody(env.incoming, creation)
    return input.sessionId ? inTurn(`create ${input.sessionId}`, () => create(input)) : create(input)
  })
  router.get('/worktrees', () => Response.json(trees.all().filter(isListed).map(describe)))
  router.get('/worktrees/:branch', ({ req }) => {
    const branch = req.param('branch')
    return Response.json(describe(listed(trees.get(branch), branch)))
  })
  router.get('/by-session/:chat', async ({ req }) => {
    const chat = req.param('chat')
    const desk = await host.desks.find(chat)
    return Response.json(describe(listed(desk && chats.treeOf(desk), chat)))
  })
  router.delete('/worktrees/:branch', async ({ req }) => {
    const branch = req.param('branch')
    const tree = listed(trees.get(branch), branch)
    await worktrees.remove(branch, { force: ['1', 'true'].includes(req.query('force') ?? '') })
    return Response.json({ ...describe(tree), removed: true, saved: tree.record.saved?.paths ?? [] })
  })
}
